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
Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...",
        help="Files or folders: gettext, XLIFF, JSON catalogues, HTML, Markdown or plain text.",
    ),
]
Output = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="PATH",
        help="A file, a folder, or - for stdout. The default is beside the input: guide.de.md.",
    ),
]
InPlace = Annotated[
    bool, typer.Option("--in-place", help="Fill in the .po and XLIFF files themselves.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace outputs that exist.")]
Update = Annotated[
    bool,
    typer.Option("--update", help="Keep outputs that exist, and add to JSON ones what they lack."),
]


def translate(
    model: Model,
    files: Files = None,
    output: Output = None,
    in_place: InPlace = False,
    overwrite: Overwrite = False,
    update: Update = False,
    beam_size: BeamSize = 4,
    int8: Int8 = False,
    pair: Pair = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    endpoint: EndpointUrl = None,
    glossaries: Glossaries = None,
    memories: Memories = None,
) -> None:
    """Translate files, or else stdin to stdout, line for line."""
    from mtgraph.cli.translate_files import translate_files
    from mtgraph.documents import plan
    from mtgraph.executors.loading import LoadedModel, LoadOptions
    from mtgraph.inference.decoders.base import describe_dropped
    from mtgraph.inference.streaming import translate_stream

    destination = plan.Destination(output, in_place, overwrite, update)
    plan.check(files or [], destination)
    options = LoadOptions(
        beam_size, int8, pair, work_dir, endpoint, glossaries or (), memories or (), True
    )
    with LoadedModel(model, options) as loaded:
        for note in loaded.notes:
            print(f"note: {note}", file=sys.stderr)
        if files:
            translate_files(loaded, files, destination)
        else:
            for lines in translate_stream(loaded.translate, cast(BufferedIOBase, sys.stdin.buffer)):
                sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
                sys.stdout.buffer.flush()
    if memories and not files:
        matches, others = loaded.origins["memory"], loaded.origins["machine"]
        print(f"{matches:,} from the memory, {others:,} by the model", file=sys.stderr)
    if loaded.dropped_replies:
        print(f"warning: {describe_dropped(loaded.dropped_replies)}", file=sys.stderr)
