"""A config that has passed the schema, with its datasets found."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from mtgraph.config import judges
from mtgraph.config.evaluation import Evaluation
from mtgraph.config.reading.document import Document, KeyPath
from mtgraph.config.rl import Rewards
from mtgraph.config.scorer_model import Pretrained
from mtgraph.plan.addresses import Start
from mtgraph.plan.datasets import Dataset


@dataclass(frozen=True)
class Config:
    document: Document  # as written
    base: Path  # where relative paths start
    values: dict[str, Any]  # validated, with defaults
    datasets: list[Dataset]
    scorer_model: Pretrained | None
    start: Start | None
    rewards: Rewards
    evaluation: Evaluation
    notes: list[str]  # for `check` and `run` to print

    @cached_property
    def _names(self) -> set[str]:
        return {dataset.name for dataset in self.datasets}

    @property
    def name(self) -> str:
        experiment = self.values["experiment"]
        return str(experiment.get("name", f"{experiment['src']}-{experiment['trg']}"))

    @property
    def family(self) -> str:
        return self.start.family if self.start else "native"

    @property
    def trains(self) -> bool:
        """Whether there is a teacher to train, rather than a pretrained model to use as it is."""
        return bool(self.sets("train")) and self.values["teacher"].get("epochs") != 0

    @property
    def start_stage(self) -> str:
        return str(self.values.get("start-stage") or self.values.get("start-task-prefix", ""))

    @property
    def local_paths(self) -> list[tuple[KeyPath, Path]]:
        """The user's files and folders that tasks read, and where the config names each."""
        paths: list[tuple[KeyPath, Path]] = [
            (("datasets", role, index), path)
            for role in dict.fromkeys(dataset.role for dataset in self.datasets)
            for index, dataset in enumerate(self.sets(role))
            for path in [*dataset.files.values(), *dataset.references]
        ]
        if self.scorer_model and self.scorer_model.path:
            paths.append((("experiment", "bicleaner", "model"), self.scorer_model.path))
        starts = {("teacher", "model"): self.start, ("gate", "baseline"): self.evaluation.baseline}
        paths += [(key, p) for key, start in starts.items() if start for p in start.files.values()]
        paths += [(key, model.path) for key, model in self.judges.items() if model.path]
        if function := self.rewards.function:
            paths += [(("rl", "function"), path) for path in function.files.values()]
        return paths

    @property
    def judges(self) -> dict[KeyPath, judges.Model]:
        """The models that rewards and metrics need, by where the config names them."""
        named = {
            ("rl", "comet-model"): self.rewards.comet,
            ("rl", "encoder"): self.rewards.encoder,
            ("evaluation", "comet-model"): self.evaluation.comet,
        }
        return {key: model for key, model in named.items() if model}

    def sets(self, role: str) -> list[Dataset]:
        return [dataset for dataset in self.datasets if dataset.role == role]

    def is_named(self, dataset: Dataset, key: str) -> bool:
        """Whether `key` means this dataset, as `opus_ada83/v1` or as `opus_ada83_v1`."""
        key = key.replace(f"file_{self.base}/", "file_", 1).replace("file_./", "file_", 1)
        if key in self._names:
            return key == dataset.name
        return _underscored(key) == _underscored(dataset.name)

    def threshold(self, dataset: Dataset) -> float:
        """The least score that this training set's pairs need; 0 if they are not scored."""
        if dataset.trusted:
            return 0.0
        bicleaner = self.values["experiment"]["bicleaner"]
        own = (v for k, v in bicleaner["dataset-thresholds"].items() if self.is_named(dataset, k))
        return float(next(own, bicleaner["default-threshold"]))


@cache
def _underscored(name: str) -> str:
    return re.sub(r"://|[/.:\[\]@]", "_", name)
