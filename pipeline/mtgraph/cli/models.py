"""`translate`, `export` and `score`."""

import sys
from enum import StrEnum
from io import BufferedIOBase
from pathlib import Path
from typing import Annotated, cast

import typer

from mtgraph.cli.options import AsJson, print_json
from mtgraph.errors import UsageError


def translate(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model/ folder.")],
    beam_size: Annotated[int, typer.Option(min=1, help="1 is greedy search.")] = 4,
) -> None:
    """Translate stdin to stdout, line for line."""
    from mtgraph.models.folder import StoredModel

    stored = StoredModel.load(model)  # before the slow imports, so that a typo fails at once

    from mtgraph.models.streaming import translate_stream
    from mtgraph.runner import machine

    source = cast(BufferedIOBase, sys.stdin.buffer)
    for lines in translate_stream(stored, source, beam_size, machine.cores()):
        sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
        sys.stdout.buffer.flush()


class Form(StrEnum):
    MARIAN = "marian"
    CTRANSLATE2 = "ctranslate2"


def export(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model/ folder.")],
    output: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new folder to write.")],
    form: Annotated[Form, typer.Option("--format", help="The program that is to load it.")],
) -> None:
    """Write a model in another program's format."""
    from mtgraph.models.export import export
    from mtgraph.models.folder import StoredModel

    export(StoredModel.load(model), form, output)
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
