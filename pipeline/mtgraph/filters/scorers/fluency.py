"""How much a pair's worse side looks like the rest of its language, by KenLM over characters.

1 is as fluent as the median segment, and 0 as the same letters in a random order. A model favours
what it was trained on, so each segment is judged by the one that learned from the other half.
"""

import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mtgraph.corpus.frames import SIDES
from mtgraph.errors import DataError
from mtgraph.filters.near_duplicates import near_duplicate_hashes
from mtgraph.filters.scorers.base import ScorerContext
from mtgraph.tools.tool import Call

_FORMAT = 1
_ORDER = 7
_FEWEST_PAIRS = 500
_CALIBRATION_SEGMENTS = 2000


def train(context: ScorerContext, pairs: pl.DataFrame, seed: int) -> None:
    if pairs.height < _FEWEST_PAIRS:
        raise DataError(
            f"min-fluency needs {_FEWEST_PAIRS} clean pairs, and there are {pairs.height}"
        )
    generator, scales = random.Random(seed), {}
    with context.tool.session() as call:
        for side in SIDES:
            segments = pairs[side].unique(maintain_order=True)
            for half in (0, 1):
                others = _spelt_out(segments.filter(_halves(segments) != half))
                call("train", segments=others, order=_ORDER, model=_model(context, side, half))
            real = segments.sample(min(len(segments), _CALIBRATION_SEGMENTS), seed=seed)
            scrambled = pl.Series("".join(generator.sample(text, len(text))) for text in real)
            scales[side] = [
                np.median(_per_character(call, context, side, s)) for s in (scrambled, real)
            ]
    (context.folder / "scorer.json").write_text(json.dumps({"format": _FORMAT, "scales": scales}))


def score(context: ScorerContext, frames: Iterable[pl.DataFrame]) -> Iterator[list[float]]:
    scales = json.loads((context.folder / "scorer.json").read_text())["scales"]
    with context.tool.session() as call:
        for pairs in frames:
            sides = [
                np.interp(_per_character(call, context, side, pairs[side]), scales[side], [0, 1])
                for side in SIDES
                if side in pairs  # Monolingual text has only one.
            ]
            yield np.min(sides, axis=0).tolist()


def _per_character(
    call: Call, context: ScorerContext, side: str, segments: pl.Series
) -> NDArray[np.float64]:
    totals, halves = np.empty(len(segments)), _halves(segments)
    for half in (0, 1):
        model, ours = _model(context, side, half), _spelt_out(segments.filter(halves == half))
        totals[halves == half] = call("log_probabilities", model=model, segments=ours)
    totals /= segments.str.len_chars().to_numpy() + 1
    return totals


def _model(context: ScorerContext, side: str, half: int) -> Path:
    return context.folder / f"{side}-{half}.lm"


def _halves(segments: pl.Series) -> NDArray[np.uint64]:
    return near_duplicate_hashes(segments, seed=0) % 2


def _spelt_out(segments: pl.Series) -> list[str]:
    return [" ".join(text.replace(" ", "▁")) for text in segments]
