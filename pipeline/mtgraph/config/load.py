"""From a file name to a validated `Config`."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import voluptuous as vol

from mtgraph.config import datasets, document, overrides, presets
from mtgraph.config.datasets import Dataset
from mtgraph.config.document import Document
from mtgraph.config.schema import SCHEMA
from mtgraph.config.shipped import shipped
from mtgraph.config.suggest import unknown
from mtgraph.errors import UsageError

_BICLEANER = ("experiment", "bicleaner")


@dataclass(frozen=True)
class Config:
    document: Document  # as written
    base: Path  # where relative paths start
    values: dict[str, Any]  # validated, with defaults
    datasets: list[Dataset]

    @property
    def name(self) -> str:
        experiment = self.values["experiment"]
        return str(experiment.get("name", f"{experiment['src']}-{experiment['trg']}"))

    @property
    def start_stage(self) -> str:
        return str(self.values.get("start-stage") or self.values.get("start-task-prefix", ""))

    def sets(self, role: str) -> list[Dataset]:
        return [dataset for dataset in self.datasets if dataset.role == role]

    def is_named(self, dataset: Dataset, key: str) -> bool:
        """Whether `key` means this dataset, as `opus_ada83/v1` or as `opus_ada83_v1`."""
        key = key.replace(f"file_{self.base}/", "file_", 1).replace("file_./", "file_", 1)
        underscored = dataset.name.replace("/", "_")
        return key in (dataset.name, underscored, underscored.replace(".", "_"))

    def threshold(self, dataset: Dataset) -> float:
        """The least score that this training set's pairs need; 0 if they are not scored."""
        if dataset.trusted:
            return 0.0
        bicleaner = self.values["experiment"]["bicleaner"]
        own = (v for k, v in bicleaner["dataset-thresholds"].items() if self.is_named(dataset, k))
        return float(next(own, bicleaner["default-threshold"]))


def load(name: str, assignments: Iterable[str] = ()) -> Config:
    """Load the config at a path, or the shipped one of that name."""
    path = _locate(name)
    written = document.read(path)
    for assignment in assignments:
        overrides.apply(written, assignment)
    return validate(written, path.absolute().parent.resolve())


def validate(written: Document, base: Path) -> Config:
    try:
        values = SCHEMA(written.data)
    except vol.MultipleInvalid as invalid:
        found = [(_plain(error.path), error.msg) for error in invalid.errors]
        raise _combined(written, found) from None
    config = Config(written, base, values, _resolve_datasets(written, values, base))
    if contradictions := list(_contradictions(config)):
        raise _combined(written, contradictions)
    return config


_Problem = tuple[tuple[Hashable, ...], str]


def _combined(written: Document, problems: list[_Problem]) -> UsageError:
    return UsageError("\n".join(written.describe(path, problem) for path, problem in problems))


def _plain(path: list[Hashable]) -> tuple[Hashable, ...]:
    return tuple(str(part) if isinstance(part, vol.Marker) else part for part in path)


def _locate(name: str) -> Path:
    examples = {path.stem: path for path in sorted(shipped("configs").glob("*.yml"))}
    if Path(name).is_file() or (Path(name).exists() and name not in examples):
        return Path(name)
    if example := examples.get(name.removesuffix(".yml")):
        return example
    nearby = [str(path) for path in Path(name).parent.glob("*.y*ml")]
    raise UsageError(unknown("config", name, [*nearby, *examples]))


def _resolve_datasets(written: Document, values: dict[str, Any], base: Path) -> list[Dataset]:
    spellings = [
        [written.data["experiment"][side], values["experiment"][side]] for side in ("src", "trg")
    ]
    resolved: dict[tuple[str, str], Dataset] = {}
    problems: list[_Problem] = []
    for role in ("train", "devtest", "test"):
        for index, entry in enumerate(values["datasets"][role]):
            try:
                dataset = datasets.resolve(entry, role, base, spellings)
                if resolved.setdefault((role, dataset.name), dataset) is not dataset:
                    raise datasets.EntryError(f"{dataset.name} is listed twice")
            except datasets.EntryError as error:
                problems.append((("datasets", role, index), str(error)))
    if problems:
        raise _combined(written, problems)
    return datasets.with_unique_slugs(list(resolved.values()))


def _contradictions(config: Config) -> Iterator[_Problem]:
    """What is wrong although each value is valid by itself."""
    experiment = config.values["experiment"]
    if experiment["src"] == experiment["trg"]:
        yield ("experiment", "trg"), f"the same language as src, {experiment['src']}"

    training_sets = config.sets("train")
    bicleaner = experiment["bicleaner"]
    mentions = [(("dataset-thresholds", key), key) for key in bicleaner["dataset-thresholds"]]
    mentions += [(("train-on", index), key) for index, key in enumerate(bicleaner["train-on"])]
    for path, key in mentions:
        named = next((d for d in training_sets if config.is_named(d, key)), None)
        if named is None:
            yield _BICLEANER + path, unknown("training set", key, [d.name for d in training_sets])
        elif named.trusted and bicleaner["dataset-thresholds"].get(path[1]):
            yield _BICLEANER + path, "a trusted set is not scored; remove this or `trusted`"

    for dataset in training_sets:
        keys = [key for key in bicleaner["dataset-thresholds"] if config.is_named(dataset, key)]
        if len(keys) > 1:
            yield (*_BICLEANER, "dataset-thresholds", keys[1]), f"the same dataset as {keys[0]}"

    for recipe in presets.recipes(config.values["teacher"]):
        if recipe["width"] % (2 * recipe["heads"]):
            sizes = f"width {recipe['width']} with {recipe['heads']} heads"
            yield ("teacher",), f"{sizes}: the width must be a multiple of twice the heads"
            break

    if config.values["previous-group-ids"] and not config.start_stage:
        yield ("previous-group-ids",), "needs start-stage, to say which tasks are reused"
    elif config.start_stage and not config.values["previous-group-ids"]:
        yield ("start-stage",), "needs previous-group-ids, to take the earlier tasks from"
    if {"start-stage", "start-task-prefix"} <= config.values.keys():
        yield ("start-task-prefix",), "another name for start-stage; give one of them"

    if "rl" in config.values and not any(config.values["rl"]["reward"].values()):
        yield ("rl", "reward"), "at least one reward needs a weight above 0"
