"""One system's translations of one test set, reduced to numbers that add up over sentences.

Any subset or resample can be scored from those, without the text.
"""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from mtgraph import versioned
from mtgraph.config.measures import FAULTS

FORMAT = 1
FILE_NAME = "sentences.safetensors"

Statistics = NDArray[np.float64]  # a row for each sentence


@dataclass(frozen=True)
class Measured:
    statistics: dict[str, Statistics]
    signatures: dict[str, str]
    references: str  # their digest: scores on different ones are never compared

    def score(self, name: str, rows: NDArray[np.bool_] | slice = slice(None)) -> float:
        return scorer(name)(self.statistics[name][rows].sum(axis=0))

    def sentence_scores(self, name: str) -> NDArray[np.float64]:
        return np.array(list(map(scorer(name), self.statistics[name])))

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


@functools.cache
def scorer(name: str) -> Callable[[Statistics], float]:
    """From the sums of the statistics to the score. Outside sacreBLEU, that is a quotient."""
    metrics: dict[str, Metric] = {
        "bleu": BLEU(),
        "chrf": CHRF(),
        "chrf++": CHRF(word_order=2),
        "ter": TER(),
    }
    if metric := metrics.get(name):
        return lambda sums: float(metric._compute_score_from_stats(sums.tolist()).score)
    scale = 100 if name in FAULTS else 1
    return lambda sums: float(scale * sums[0] / sums[1]) if sums[1] else 0.0
