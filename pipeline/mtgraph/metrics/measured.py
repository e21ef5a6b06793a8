"""One system's translations of one test set, reduced to numbers that add up over sentences.

Any subset or resample can be scored from those, without the text.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from mtgraph import versioned
from mtgraph.config.measures import MEASURES
from mtgraph.metrics.measures.base import Metric, Statistics

FORMAT = 1
FILE_NAME = "sentences.safetensors"


@dataclass(frozen=True)
class Measured:
    statistics: dict[str, Statistics]
    signatures: dict[str, str]
    references: str  # their digest: scores on different ones are never compared

    def score(self, name: str, rows: NDArray[np.bool_] | slice = slice(None)) -> float:
        return metric(name).score(self.statistics[name][rows].sum(axis=0))

    def sentence_scores(self, name: str) -> NDArray[np.float64]:
        return np.array(list(map(metric(name).score, self.statistics[name])))

    def save(self, folder: Path) -> None:
        about = {"format": FORMAT, "signatures": self.signatures, "references": self.references}
        data = safetensors.numpy.save(self.statistics, {"mtgraph": json.dumps(about)})
        (folder / FILE_NAME).write_bytes(data)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        with safetensors.safe_open(path, "numpy") as file:
            about = versioned.decode(file.metadata()["mtgraph"].encode(), dict, FORMAT, path)
            statistics = {name: file.get_tensor(name) for name in about["signatures"]}
        return cls(statistics, about["signatures"], about["references"])


def metric(name: str) -> Metric:
    from mtgraph.metrics import members  # slow to import, and not needed to read a verdict

    found: Metric = getattr(members, MEASURES[name].module).METRIC
    return found
