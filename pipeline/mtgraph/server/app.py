"""The ASGI application: its routes, and the form of its replies and errors."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from importlib import resources
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from mtgraph.executors import machine
from mtgraph.server.access import Access
from mtgraph.server.batching import named
from mtgraph.server.limits import Limits
from mtgraph.server.models import Models, Served, name_of, tag
from mtgraph.server.translating import Service

_log = logging.getLogger(__name__)
_BATCH_CHARACTERS = 4000  # for each core, which is about one of the decoder's own batches
_PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_Handler = Callable[[Request], Awaitable[Any]]


def create(served: Sequence[Served], limits: Limits, access: Access) -> Starlette:
    models = Models(served)
    service = Service(models, limits, access, _BATCH_CHARACTERS * machine.cores())

    async def health(_: Request) -> dict[str, Any]:
        return {"status": "ok", "queued": service.queued}

    gets: dict[str, _Handler] = {
        "/health": health,
        "/languages": _always(_languages(models)),
        "/models": _always([_described(each) for each in served]),
        "/frontend/settings": _always(_settings(served[0], limits, access)),
    }
    for path, (name, kind) in _PAGE_FILES.items():
        content = (resources.files(__package__) / "page" / name).read_bytes()
        gets[path] = _always(Response(content, headers=_PAGE_HEADERS, media_type=kind))
    posts: dict[str, _Handler] = {
        "/translate": service.translate,
        "/detect": service.detect,
        "/translate_file": _disabled("This server translates no files; use `mtgraph translate`"),
        "/suggest": _disabled("This server takes no suggestions"),
    }
    routes = [
        Route(path, _replying(handler, access), methods=[method])
        for method, handlers in (("POST", posts), ("GET", gets))
        for path, handler in handlers.items()
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _refused})


def _replying(handler: _Handler, access: Access) -> Callable[[Request], Awaitable[Response]]:
    async def reply(request: Request) -> Response:
        try:
            access.check_host(request.headers.get("host", ""))
            found = await handler(request)
            return found if isinstance(found, Response) else _json(found)
        except HTTPException:
            raise
        except ClientDisconnect:
            return Response(status_code=400)  # which nobody reads
        except asyncio.CancelledError:  # uvicorn would print a traceback, and send plain text.
            return _json({"error": "The server is stopping"}, 503)
        except Exception as error:
            _log.error("%s: %s", request.scope["path"], named(error))
            return _json({"error": f"The server failed with {type(error).__name__}"}, 500)

    return reply


async def _refused(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return _json({"error": error.detail}, error.status_code, error.headers)


def _json(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json; charset=utf-8")


def _always(value: Any) -> _Handler:
    async def handler(_: Request) -> Any:
        return value

    return handler


def _disabled(message: str) -> _Handler:
    async def handler(_: Request) -> Any:
        raise HTTPException(403, message)

    return handler


def _language(language: str) -> dict[str, Any]:
    return {"code": tag(language), "name": name_of(language)}


def _languages(models: Models) -> list[dict[str, Any]]:
    """Weblate looks for both of a pair's languages in this list, so it has the targets too."""
    return [
        _language(language) | {"targets": list(map(tag, models.targets_of(language)))}
        for language in models.languages
    ]


def _sides(served: Served) -> dict[str, Any]:
    return {"source": _language(served.translator.src), "target": _language(served.translator.trg)}


def _described(served: Served) -> dict[str, Any]:
    return {"name": served.name} | _sides(served)


def _settings(default: Served, limits: Limits, access: Access) -> dict[str, Any]:
    """LibreTranslate's apps read this before they translate."""
    return {
        "charLimit": limits.characters,
        "frontendTimeout": 500,
        "apiKeys": access.key is not None,
        "keyRequired": access.key is not None,
        "suggestions": False,
        "filesTranslation": False,
        "supportedFilesFormat": [],
        "language": _sides(default),
    }
