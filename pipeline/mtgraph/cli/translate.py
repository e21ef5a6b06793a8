"""`translate`."""

import sys
from io import BufferedIOBase
from pathlib import Path
from typing import Annotated, cast

import typer

from mtgraph.cli.models import Int8, Model, Pair
from mtgraph.cli.options import DEFAULT_WORK_DIR, WorkDir

BeamSize = Annotated[int, typer.Option(min=1, help="1 is greedy search.")]
EndpointUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="The server of an api:NAME model. It gets OPENAI_API_KEY, if set."
    ),
]
Glossaries = Annotated[
    list[Path] | None,
    typer.Option("--glossary", metavar="FILE", help="Repeatable. Terms to follow: TBX or a table."),
]
Memories = Annotated[
    list[Path] | None,
    typer.Option(
        "--memory",
        metavar="FILE",
        help="Repeatable. Exact matches are taken from it: TMX, XLIFF, gettext or a table.",
    ),
]


def translate(
    model: Model,
    beam_size: BeamSize = 4,
    int8: Int8 = False,
    pair: Pair = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    endpoint: EndpointUrl = None,
    glossaries: Glossaries = None,
    memories: Memories = None,
) -> None:
    """Translate stdin to stdout, line for line."""
    from mtgraph.executors.loading import LoadedModel, LoadOptions
    from mtgraph.inference.decoders.base import describe_dropped
    from mtgraph.inference.streaming import translate_stream

    options = LoadOptions(
        beam_size, int8, pair, work_dir, endpoint, glossaries or (), memories or (), True
    )
    with LoadedModel(model, options) as loaded:
        for note in loaded.notes:
            print(f"note: {note}", file=sys.stderr)
        for lines in translate_stream(loaded.translate, cast(BufferedIOBase, sys.stdin.buffer)):
            sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
            sys.stdout.buffer.flush()
    if memories:
        matches, others = loaded.origins["memory"], loaded.origins["machine"]
        print(f"{matches:,} from the memory, {others:,} by the model", file=sys.stderr)
    if loaded.dropped_replies:
        print(f"warning: {describe_dropped(loaded.dropped_replies)}", file=sys.stderr)
