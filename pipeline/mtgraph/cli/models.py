"""`export`, and the options of every command that takes a model."""

import sys
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from mtgraph.cli.options import DEFAULT_WORK_DIR, WorkDir
from mtgraph.errors import UsageError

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
    from mtgraph.executors import fetching, loading
    from mtgraph.models.exporters.base import export_whole
    from mtgraph.models.formats import description
    from mtgraph.report.export_readme import WithReadme

    if int8 and form != Form.CTRANSLATE2:
        raise UsageError("--int8 is for --format ctranslate2")
    with tempfile.TemporaryDirectory() as scratch:
        folder = fetching.model_folder(model, pair, work_dir, Path(scratch))
        exporter = loading.family_module(folder, "exporter", owns_process=True)
        scores = _scores(model, pair, work_dir)
        export_whole(WithReadme(exporter, scores), folder, form, output, int8)
        if description.read(folder).has_memory:
            problem = "the model's memory is not exported, so the export translates less well"
            print(f"warning: {problem}", file=sys.stderr)
    print(f"Wrote {', '.join(sorted(path.name for path in output.iterdir()))} to {output}")


def _scores(model: str, pair: tuple[str, str] | None, work_dir: Path) -> list[dict[str, Any]]:
    """Return the scores of a run's best model, as in `metrics.json`. Other addresses have none."""
    from mtgraph.config.measures import METRICS
    from mtgraph.config.settings.base import LanguagePair
    from mtgraph.history import runs
    from mtgraph.plan import addresses
    from mtgraph.text import languages

    if not model.startswith(addresses.RUN):
        return []
    wanted = LanguagePair(*(languages.canonical(tag) or tag for tag in pair)) if pair else None
    own = runs.find(work_dir, model.removeprefix(addresses.RUN), pair=wanted).direction(wanted)
    # The run's record outlasts `cache gc`, but has no signatures.
    return own.stored_scores or [
        row | {name: {"score": row[name]} for name in METRICS if name in row}
        for row in own.scores.values()
    ]
