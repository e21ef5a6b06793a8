"""The command `dropped`."""

import codecs
import itertools
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from mtgraph.cli.options import DEFAULT_WORK_DIR, WorkDir
from mtgraph.errors import UsageError


def dropped(
    run: Annotated[str, typer.Argument(metavar="[RUN]")] = "latest",
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="A new file, marked so that Excel reads it as UTF-8."),
    ] = None,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
) -> None:
    """List the pairs that cleaning, scoring and merging dropped, as TSV."""
    from mtgraph.corpus.formats.dropped import HEADINGS, line_of
    from mtgraph.history import dropped

    pairs = dropped.of_run(dropped.find_run(work_dir, run), lambda n: print(n, file=sys.stderr))
    lines = map(line_of, itertools.chain([HEADINGS], pairs))
    encoded = (line.encode(errors="backslashreplace") for line in lines)
    if output:
        if output.exists():
            raise UsageError(f"{output} exists, and may hold your edits; name another file")
        with output.open("xb") as file:
            file.writelines(itertools.chain([codecs.BOM_UTF8], encoded))
        return
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # so that `| head` ends it quietly
    if sys.stdout.isatty():
        for line in lines:
            sys.stdout.write(line)  # This escapes what could command a terminal.
    else:
        sys.stdout.buffer.writelines(encoded)
