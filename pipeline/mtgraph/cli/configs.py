"""`init`, `check` and `schema`."""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from mtgraph.cli.options import Assignments, ConfigName
from mtgraph.errors import MtgraphError

_OF_DISTILLED = "held out from the distilled pairs"


def init(
    src: Annotated[str, typer.Option(metavar="LANG", help="The source language.")],
    trg: Annotated[str, typer.Option(metavar="LANG", help="The target language.")],
    files: Annotated[
        list[Path] | None, typer.Argument(help="Your parallel text: files, folders or globs.")
    ] = None,
    mono: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Repeatable. Your text in the target language alone."),
    ] = None,
    discover: Annotated[
        bool, typer.Option("--discover", help="Add OPUS's corpora, and list monolingual ones.")
    ] = False,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")] = Path(
        "mtgraph.yml"
    ),
) -> None:
    """Write a commented starter config."""
    from mtgraph.config import starter

    pair = starter.languages_of(src, trg)
    corpora, public_text = [], []
    if discover:
        from mtgraph.corpus import opus_catalogue, text_catalogue

        corpora = opus_catalogue.discover(*pair)
        for corpus in corpora:
            left_out = f"  left out: holds {corpus.test_sets}" if corpus.test_sets else ""
            print(f"{corpus.pairs:>13,}  {corpus.name}{left_out}")
        try:
            public_text = text_catalogue.discover(pair[1])
        except MtgraphError as error:
            print(f"warning: no monolingual sets are listed: {error}", file=sys.stderr)
        for name in public_text:
            print(f"{'monolingual':>13}  {name}  in the config as a comment")
    usable = [(corpus.name, corpus.pairs) for corpus in corpora if not corpus.test_sets]
    starter.write(output, src, trg, files or [], usable, mono or [], public_text)
    if mono and files:  # The shell gives only the first file of an unquoted glob to --mono.
        print(f"Parallel: {shlex.join(map(str, files))}\nMonolingual: {shlex.join(map(str, mono))}")
    if not mono:
        print(f"The model can also learn from text in {trg} alone: see mono-trg in {output}.")
    print(f"Wrote {output}. Next: mtgraph run {shlex.quote(str(output))}")


def check(config: ConfigName, assignments: Assignments = None) -> None:
    """Validate a config. Runs nothing and needs no network."""
    from mtgraph.plan.load import load
    from mtgraph.plan.sweep import experiments_of
    from mtgraph.text.wording import counted

    loaded = load(config, assignments or [])
    experiment, *others = experiments_of(loaded)
    both = ", and back" if experiment.other_direction else ""
    print(f"{loaded.document.name} is valid: {experiment.src} to {experiment.trg}{both}")
    otherwise = "held out from training" if experiment.data.training_sets else "none"
    if experiment.data.replayed:
        otherwise = "that of teacher.model"
    for role, title in (("train", "training"), ("devtest", "validation"), ("test", "test")):
        names = [dataset.name for dataset in experiment.data.given[role]]
        shown = f"{len(names)} sets" if len(names) > 5 else ", ".join(names)
        is_distilled = role == "devtest" and experiment.student and not experiment.data.has_devtest
        print(f"  {title + ':':<12}{shown or (_OF_DISTILLED if is_distilled else otherwise)}")
    for text in experiment.data.monolingual:
        names = [each.dataset.name for each in text.sets]
        shown = f"{len(names)} sets" if len(names) > 5 else ", ".join(names)
        print(f"  {f'{text.language} alone:':<12}{shown}")
    for role in ("corrections", "glossary", "distilled", "preferences", "prompts"):
        if names := [dataset.name for dataset in experiment.data.given[role]]:
            print(f"  {role + ':':<11} {', '.join(names)}")
    if student := experiment.student:
        texts = " and the ".join(text.name for text in experiment.distilled_texts)
        source = f", from the teacher's translations of the {texts} text" if texts else ""
        if texts:
            print(f"  {'teacher:':<12}{experiment.config.teacher.model}")
        print(f"  {'student:':<12}{student.section.model}{source}")
    for dataset in experiment.data.datasets:
        if dataset.settings.folder:
            files = counted(len(dataset.files), "file")
            print(f"{dataset.name} has {files} to read: {', '.join(dataset.formats)}")
    if keys := loaded.sections.sweep:
        print(f"  {'variants:':<12}{len(others) + 1}, of {', '.join(keys)}")
    for note in loaded.notes:
        print(note)


def schema() -> None:
    """Print the config's JSON Schema, with which an editor completes and checks a config.

    Save it beside the config, and make this the config's first line:

    # yaml-language-server: $schema=mtgraph.schema.json
    """
    from mtgraph.config.schema import json_schema
    from mtgraph.config.sections.root import Sections

    print(json.dumps(json_schema.document(Sections), indent=1))
