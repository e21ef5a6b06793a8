"""Reads a request's parameters from its JSON, form or multipart body, and from its URL."""

import asyncio
import codecs
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header
from starlette.exceptions import HTTPException
from starlette.requests import Request

from mtgraph.server.limits import Limits

_OTHER_FIELDS = 32  # that a form may have beside its texts
# Most clients read no reply until they have sent everything, so a body that is too large by less
# than this is discarded as it arrives. The connection of a larger one is closed.
_MOST_DISCARDED_BYTES = 16 << 20
_CLOSE = {"Connection": "close"}


class Parameters(msgspec.Struct, frozen=True):
    """LibreTranslate's parameters, and `model`. Others are ignored."""

    q: str | list[str] | None = None
    source: str | None = None
    target: str | None = None
    format: str | None = None
    alternatives: int | None = None
    api_key: str | None = None
    model: str | None = None


def invalid(cause: str) -> HTTPException:
    return HTTPException(400, f"Invalid request: {cause}")


async def read(request: Request, limits: Limits) -> Parameters:
    """A parameter in the URL wins over one in the body, as it does for LibreTranslate's forms."""
    body = await _body(request, limits)
    kind, options = parse_options_header(request.headers.get("content-type"))
    kind, most_fields = kind.lower(), limits.texts + _OTHER_FIELDS
    try:
        if kind == b"application/json" or kind.endswith(b"+json"):
            fields = msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8), type=dict[str, Any])
        elif kind == b"multipart/form-data":
            fields = _multipart(body, options.get(b"boundary"), most_fields)
        elif kind == b"application/x-www-form-urlencoded" or not body:
            fields = _form(body, most_fields)
        else:
            raise HTTPException(
                415, "Invalid request: the Content-Type must be that of JSON or of a form"
            )
        if query := request.scope["query_string"]:
            fields |= _form(query, most_fields)
        return msgspec.convert(fields, Parameters, strict=False)
    except UnicodeError:
        raise invalid("the text is not UTF-8") from None
    except RecursionError:
        raise invalid("the JSON is nested too deeply") from None
    except msgspec.DecodeError as error:
        raise invalid(str(error)) from None


async def _body(request: Request, limits: Limits) -> bytes:
    too_large = f"Invalid request: the body exceeds the limit of {limits.body_bytes} bytes"
    if (excess := int(request.headers.get("content-length", 0)) - limits.body_bytes) > 0:
        is_discarded = excess < _MOST_DISCARDED_BYTES and "transfer-encoding" not in request.headers
        raise HTTPException(413, too_large, None if is_discarded else _CLOSE)
    body = bytearray()
    try:
        async with asyncio.timeout(limits.body_seconds):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limits.body_bytes:
                    raise HTTPException(413, too_large, _CLOSE)
    except TimeoutError:
        late = f"Invalid request: the body did not arrive within {limits.body_seconds:g} seconds"
        raise HTTPException(408, late, _CLOSE) from None
    return bytes(body)


def _form(encoded: bytes, most_fields: int) -> dict[str, Any]:
    if encoded.count(b"&") >= most_fields:
        raise invalid(f"the form has more than {most_fields} fields")
    return _collected(parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict"))


def _multipart(body: bytes, boundary: bytes | None, most_fields: int) -> dict[str, Any]:
    """Starlette's own reader would take text that is not UTF-8 for Latin-1."""
    if not boundary:
        raise invalid("the multipart Content-Type names no boundary")
    fields: list[tuple[str, str]] = []

    def add(field: Field) -> None:
        fields.append(((field.field_name or b"").decode(), (field.value or b"").decode()))
        if len(fields) > most_fields:
            raise invalid(f"the form has more than {most_fields} fields")

    def refuse(_: File) -> None:
        raise invalid("send text as fields, not as files")

    in_memory = {"MAX_MEMORY_FILE_SIZE": len(body)}
    try:
        parser = FormParser("multipart/form-data", add, refuse, None, boundary, config=in_memory)
        parser.write(body)
        parser.finalize()
    except FormParserError as error:
        raise invalid(f"the multipart body cannot be read: {error}") from None
    if b"--%s--" % boundary not in body:
        raise invalid("the multipart body is cut off")
    return _collected(fields)


def _collected(fields: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """A repeated field becomes a list, and the line ends that browsers put in forms become LF."""
    values: dict[str, list[str]] = {}
    for name, value in fields:
        if value or name == "q":
            values.setdefault(name, []).append(value.replace("\r\n", "\n"))
    return {name: own if len(own) > 1 else own[0] for name, own in values.items()}
