"""`init` and `check`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from mtgraph.cli.options import Assignments, ConfigName


def init(
    src: Annotated[str, typer.Option(metavar="LANG", help="The source language.")],
    trg: Annotated[str, typer.Option(metavar="LANG", help="The target language.")],
    files: Annotated[
        list[Path] | None, typer.Argument(help="Your parallel text: files, folders or globs.")
    ] = None,
    discover: Annotated[
        bool, typer.Option("--discover", help="Add OPUS's corpora for the pair.")
    ] = False,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")] = Path(
        "mtgraph.yml"
    ),
) -> None:
    """Write a commented starter config."""
    from mtgraph.config import starter

    pair = starter.languages_of(src, trg)
    corpora = []
    if discover:
        from mtgraph.corpus import opus_catalogue

        corpora = opus_catalogue.discover(*pair)
        for corpus in corpora:
            left_out = f"  left out: holds {corpus.test_sets}" if corpus.test_sets else ""
            print(f"{corpus.pairs:>13,}  {corpus.name}{left_out}")
    starter.write(
        output, src, trg, files or [], [(c.name, c.pairs) for c in corpora if not c.test_sets]
    )
    print(f"Wrote {output}. Next: mtgraph run {shlex.quote(str(output))}")


def check(config: ConfigName, assignments: Assignments = None) -> None:
    """Validate a config. Runs nothing and needs no network."""
    from mtgraph.plan.load import load
    from mtgraph.plan.sweep import experiments_of
    from mtgraph.text.wording import counted

    loaded = load(config, assignments or [])
    experiment, *others = experiments_of(loaded)
    print(f"{loaded.document.name} is valid: {experiment.src} to {experiment.trg}")
    otherwise = "held out from training" if experiment.data.training_sets else "none"
    for role, title in (("train", "training"), ("devtest", "validation"), ("test", "test")):
        names = [dataset.name for dataset in experiment.data.given[role]]
        shown = f"{len(names)} sets" if len(names) > 5 else ", ".join(names)
        print(f"  {title + ':':<12}{shown or otherwise}")
    for dataset in experiment.data.datasets:
        if dataset.settings.folder:
            files = counted(len(dataset.files), "file")
            print(f"{dataset.name} has {files} to read: {', '.join(dataset.formats)}")
    if keys := loaded.sections.sweep:
        print(f"  {'variants:':<12}{len(others) + 1}, of {', '.join(keys)}")
    for note in loaded.notes:
        print(note)
