"""`translate` and `export`."""

import contextlib
import sys
import tempfile
from collections.abc import Iterator
from enum import StrEnum
from importlib import import_module
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from mtgraph.cli.options import DEFAULT_WORK_DIR, WorkDir
from mtgraph.errors import UsageError

if TYPE_CHECKING:
    from mtgraph.config.sections.endpoint import Endpoint

Model = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="Any model address: a folder, run:NAME, hf:NAME, api:NAME, a URL or a location.",
    ),
]
Pair = Annotated[
    tuple[str, str] | None,
    typer.Option(
        metavar="SRC TRG", help="The languages of another program's model, or a run's direction."
    ),
]
Int8 = Annotated[
    bool, typer.Option("--int8", help="Weights of 8 bits: faster, and nearly as good.")
]


@contextlib.contextmanager
def _folder(
    model: str, pair: tuple[str, str] | None, work_dir: Path, endpoint: "Endpoint | None" = None
) -> Iterator[Path]:
    from mtgraph.executors import fetching

    with tempfile.TemporaryDirectory() as temporary:
        yield fetching.model_folder(model, pair, work_dir, Path(temporary), endpoint)


def _module(model: Path, role: str) -> Any:
    """The one for this model's family. It is imported late, so that a typo fails at once."""
    from mtgraph.config import registry
    from mtgraph.executors import slim_imports
    from mtgraph.models.formats import description

    family = description.read(model).family
    if role == "exporter" and not registry.FAMILIES[family].formats:
        raise UsageError(f"an {family} cannot be exported; distil it into a student")
    name = getattr(registry.FAMILIES[family], role)
    slim_imports.for_modules([name])
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise UsageError(f"{model} needs a library: `pip install {error.name}`") from None


def _endpoint(url: str) -> "Endpoint":
    from voluptuous import Invalid

    from mtgraph.config.sections.endpoint import Endpoint, checked_url

    try:
        return Endpoint(checked_url(url))
    except Invalid as error:
        raise UsageError(f"--endpoint: {error}") from None


def translate(
    model: Model,
    beam_size: Annotated[int, typer.Option(min=1, help="1 is greedy search.")] = 4,
    int8: Int8 = False,
    pair: Pair = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    endpoint: Annotated[
        str | None,
        typer.Option(
            metavar="URL", help="The server of an api:NAME model. It gets OPENAI_API_KEY, if set."
        ),
    ] = None,
) -> None:
    """Translate stdin to stdout, line for line."""
    from mtgraph.executors import machine
    from mtgraph.inference.decoders.base import Options, describe_dropped
    from mtgraph.inference.streaming import translate_stream
    from mtgraph.models.formats import description

    server = None if endpoint is None else _endpoint(endpoint)
    with _folder(model, pair, work_dir, server) as folder, tempfile.TemporaryDirectory() as scratch:
        if server and description.read(folder).family != "endpoint":
            raise UsageError(f"--endpoint is for a model at api:NAME, but {model} runs here")
        access = server.access() if server else None
        options = Options(beam_size, machine.cores(), Path(scratch), int8, endpoint=access)
        translator = _module(folder, "decoder").create(folder, options)
        for lines in translate_stream(translator, cast(BufferedIOBase, sys.stdin.buffer)):
            sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
            sys.stdout.buffer.flush()
    if options.counts:
        print(f"warning: {describe_dropped(options.counts)}", file=sys.stderr)


class Form(StrEnum):
    BERGAMOT = "bergamot"
    CTRANSLATE2 = "ctranslate2"
    HUGGINGFACE = "huggingface"
    MARIAN = "marian"


def export(
    model: Model,
    output: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new folder to write.")],
    form: Annotated[Form, typer.Option("--format", help="The program that is to load it.")],
    int8: Int8 = False,
    pair: Pair = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
) -> None:
    """Write a model in another program's format."""
    from mtgraph.models.exporters.base import export_whole

    if int8 and form != Form.CTRANSLATE2:
        raise UsageError("--int8 is for --format ctranslate2")
    with _folder(model, pair, work_dir) as folder:
        export_whole(_module(folder, "exporter"), folder, form, output, int8)
    print(f"Wrote {', '.join(sorted(path.name for path in output.iterdir()))} to {output}")
