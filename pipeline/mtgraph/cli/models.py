"""`translate`, `export` and `score`."""

import sys
import tempfile
from enum import StrEnum
from importlib import import_module
from io import BufferedIOBase
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from mtgraph.cli.options import AsJson, print_json
from mtgraph.errors import UsageError

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A model/ folder.")]
Int8 = Annotated[
    bool, typer.Option("--int8", help="Weights of 8 bits: faster, and nearly as good.")
]


def _module(model: Path, role: str) -> Any:
    """The one for this model's family. It is imported late, so that a typo fails at once."""
    from mtgraph.config import registry
    from mtgraph.models import description

    name = getattr(registry.FAMILIES[description.read(model).family], role)
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise UsageError(f"{model} needs a library: `pip install {error.name}`") from None


def translate(
    model: Model,
    beam_size: Annotated[int, typer.Option(min=1, help="1 is greedy search.")] = 4,
    int8: Int8 = False,
) -> None:
    """Translate stdin to stdout, line for line."""
    decoder = _module(model, "decoder")

    from mtgraph.models.decoders.base import Options
    from mtgraph.models.streaming import translate_stream
    from mtgraph.runner import machine

    with tempfile.TemporaryDirectory() as scratch:
        translator = decoder.create(model, Options(beam_size, machine.cores(), Path(scratch), int8))
    for lines in translate_stream(translator, cast(BufferedIOBase, sys.stdin.buffer)):
        sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
        sys.stdout.buffer.flush()


class Form(StrEnum):
    CTRANSLATE2 = "ctranslate2"
    HUGGINGFACE = "huggingface"
    MARIAN = "marian"


def export(
    model: Model,
    output: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new folder to write.")],
    form: Annotated[Form, typer.Option("--format", help="The program that is to load it.")],
    int8: Int8 = False,
) -> None:
    """Write a model in another program's format."""
    from mtgraph.models.exporters.base import export_whole

    if int8 and form != Form.CTRANSLATE2:
        raise UsageError("--int8 is for --format ctranslate2")
    export_whole(_module(model, "exporter"), model, form, output, int8)
    print(f"Wrote {', '.join(sorted(path.name for path in output.iterdir()))} to {output}")


def score(
    trg: Annotated[str, typer.Option(metavar="LANG", help="The language of the translations.")],
    hyp: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="The translations.")],
    ref: Annotated[
        list[Path], typer.Option(exists=True, dir_okay=False, help="A reference. Repeatable.")
    ],
    source: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="The source, for metrics that need it."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score any system's output against references."""
    from mtgraph.config import languages
    from mtgraph.metrics.files import read_parallel
    from mtgraph.metrics.sacre import NAMES, score_corpus

    if not (language := languages.canonical(trg)):
        raise UsageError(f'--trg: "{trg}" is not a language code such as de or pt-BR')
    hypotheses, *others = read_parallel([hyp, *ref, *filter(None, [source])])
    scores = score_corpus(hypotheses, others[: len(ref)], language)
    if as_json:
        print_json(scores)
    else:
        for name, result in scores.items():
            print(f"{NAMES[name]}  {result['score']:6.2f}  {result['signature']}")
