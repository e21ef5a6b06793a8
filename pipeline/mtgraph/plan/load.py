"""From a file name to a validated `Config`."""

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import voluptuous as vol

from mtgraph.config import evaluation, mozilla, rl, scorer_model
from mtgraph.config.reading import document, overrides
from mtgraph.config.reading.document import Document, EntryError, KeyPath, Problem
from mtgraph.config.sections.root import SCHEMA
from mtgraph.config.validated import Config
from mtgraph.errors import UsageError
from mtgraph.plan import addresses, datasets
from mtgraph.plan.contradictions import contradictions, leftovers
from mtgraph.plan.datasets import Dataset
from mtgraph.shipped import shipped
from mtgraph.suggest import unknown


def load(name: str, assignments: Iterable[str] = ()) -> Config:
    """Load the config at a path, or the shipped one of that name."""
    path = _locate(name)
    written = document.read(path)
    for assignment in assignments:
        overrides.apply(written, assignment)
    return validate(written, path.absolute().parent.resolve())


def validate(written: Document, base: Path) -> Config:
    try:
        values = SCHEMA(mozilla.translated(written.data))
    except vol.MultipleInvalid as invalid:
        found = [(_plain(error.path), error.msg) for error in invalid.errors]
        raise _combined(written, found) from None
    with written.reading("experiment", "bicleaner", "model"):
        scorer = scorer_model.of_scorer(values["experiment"]["bicleaner"], base)
    with written.reading("teacher", "model"):
        pair = (values["experiment"][side] for side in ("src", "trg"))
        pretrained = addresses.resolve(values["teacher"], base, *pair)
    entries, repeats = _resolve_datasets(written, values, base)
    rewards = rl.rewards(values.get("rl", {}), base, written)
    measuring = evaluation.resolve(values, base, written)
    notes = mozilla.notes(written.data)
    config = Config(written, base, values, entries, scorer, pretrained, rewards, measuring, notes)

    problems, harmless = list(contradictions(config)), [*repeats, *leftovers(config)]
    if mozilla.is_mozillas(written.data):  # its pipeline lets these pass, so its configs have them
        config.notes.extend(f"warning: {written.describe(*problem)}" for problem in harmless)
    else:
        problems += harmless
    if problems:
        raise _combined(written, problems)
    return config


def _combined(written: Document, problems: list[Problem]) -> UsageError:
    return UsageError("\n".join(written.describe(path, problem) for path, problem in problems))


def _plain(path: list[Hashable]) -> KeyPath:
    return tuple(str(part) if isinstance(part, vol.Marker) else part for part in path)


def _locate(name: str) -> Path:
    examples = {path.stem: path for path in sorted(shipped("configs").glob("*.yml"))}
    if Path(name).is_file() or (Path(name).exists() and name not in examples):
        return Path(name)
    if example := examples.get(name.removesuffix(".yml")):
        return example
    nearby = [str(path) for path in Path(name).parent.glob("*.y*ml")]
    raise UsageError(unknown("config", name, [*nearby, *examples]))


def _resolve_datasets(
    written: Document, values: dict[str, Any], base: Path
) -> tuple[list[Dataset], list[Problem]]:
    """Also returns the entries that repeat an earlier one."""
    spellings = [
        [written.data["experiment"][side], values["experiment"][side]] for side in ("src", "trg")
    ]
    resolved: dict[tuple[str, str], Dataset] = {}
    problems: list[Problem] = []
    repeats: list[Problem] = []
    for role in datasets.ROLES:
        for index, entry in enumerate(values["datasets"][role]):
            try:
                dataset = datasets.resolve(entry, role, base, spellings)
                if resolved.setdefault((role, dataset.name), dataset) is not dataset:
                    repeats.append((("datasets", role, index), f"{dataset.name} is listed twice"))
            except EntryError as error:
                problems.append((("datasets", role, index), str(error)))
    if problems:
        raise _combined(written, problems)
    return datasets.with_unique_slugs(list(resolved.values())), repeats
