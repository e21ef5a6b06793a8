"""`serve`."""

import contextlib
import functools
import os
import signal
import sys
from importlib.util import find_spec
from typing import Annotated

import typer

from mtgraph import extras
from mtgraph.cli.models import Int8, Pair
from mtgraph.cli.options import DEFAULT_WORK_DIR, WorkDir
from mtgraph.cli.translate import BeamSize, EndpointUrl, Glossaries, Memories
from mtgraph.errors import UsageError
from mtgraph.server.limits import Limits

_LIBRARIES = ("starlette", "uvicorn", "python_multipart")
_INTERRUPTED = 130

_Models = Annotated[
    list[str],
    typer.Argument(
        metavar="MODEL...",
        help="Model addresses. Before each, NAME= may give its name, and SRC:TRG= its --pair.",
    ),
]
_Host = Annotated[str, typer.Option(help="The address to listen on.")]
_Port = Annotated[int, typer.Option(min=0, max=65535, help="With 0, any free port.")]
_MaxBytes = Annotated[int, typer.Option(min=1, help="The limit on a request's body.")]
_MaxCharacters = Annotated[int, typer.Option(min=1, help="The limit on a text, or an HTML block.")]
_MaxTexts = Annotated[int, typer.Option(min=1, help="The limit on a request's texts or blocks.")]
_MaxQueue = Annotated[int, typer.Option(min=1, help="The limit on the requests under way.")]


def serve(
    models: _Models,
    host: _Host = "127.0.0.1",
    port: _Port = 5000,
    beam_size: BeamSize = 4,
    int8: Int8 = False,
    pair: Pair = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    endpoint: EndpointUrl = None,
    glossaries: Glossaries = None,
    memories: Memories = None,
    max_bytes: _MaxBytes = Limits.body_bytes,
    max_characters: _MaxCharacters = Limits.characters,
    max_texts: _MaxTexts = Limits.texts,
    max_queue: _MaxQueue = Limits.queue,
) -> None:
    """Serve models with LibreTranslate's API, and a page to try them.

    If MTGRAPH_API_KEY is set, clients must send it as api_key. A memory or a glossary goes to the
    models of its languages; if it does not name them, write SRC:TRG=FILE.
    """
    if absent := [library for library in _LIBRARIES if not find_spec(library)]:
        raise UsageError(extras.lacking("`serve`", absent))
    from mtgraph.executors.loading import LoadOptions
    from mtgraph.server import access, app, listening, loading

    tell = functools.partial(print, file=sys.stderr)
    limits = Limits(max_bytes, max_characters, max_texts, max_queue)
    options = LoadOptions(
        beam_size, int8, pair, work_dir, endpoint, glossaries or (), memories or (), True
    )
    key = access.key_from(os.environ)
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(listening.listen(host, port))  # first, as loading is slow
        allowed = access.Access(key, listener.getsockname()[0])
        if allowed.warning:
            tell(f"warning: {allowed.warning}")
        served = loading.load(models, options, stack, tell)
        announce = functools.partial(print, f"Serving on {listening.url_of(listener)}", flush=True)
        cause = listening.run(app.create(served, limits, allowed), listener, announce)
    if cause == signal.SIGINT:
        raise typer.Exit(_INTERRUPTED)
