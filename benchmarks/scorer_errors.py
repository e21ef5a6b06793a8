"""The good pairs that the built-in scorer drops at 0.5, and the shuffled ones that it keeps.

As in a run, it learns from the very corpus that it scores, in which a tenth of the pairs have each
other's targets. Half of those come from any pair, and half from a pair of like length.
Usage: [--tuning] [CORPUS...]. `--tuning` takes the other half of Tatoeba's sources.
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")

import random
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
from harness import cpu_time, public_data

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.frames import frame_of
from mtgraph.corpus.text import read_lines
from mtgraph.events import Events
from mtgraph.filters.scorers import builtin
from mtgraph.filters.scorers.base import ScorerContext
from mtgraph.text.normalize import normalize_pairs

SEEDS = (1, 2, 3)
THRESHOLD = 0.5
GOOD, ANY_LENGTH, LIKE_LENGTH = range(3)


def corpora(is_tuning):
    """Return, by name, the pairs to draw from and how many to draw."""

    def aligned(stem, trg):
        sides = (read_lines(public_data() / f"{stem}.{side}") for side in ("en", trg))
        return list(zip(*sides, strict=True))

    rows = (line.split("\t") for line in read_lines(public_data() / "tatoeba/en-de.tsv.zst"))
    tatoeba = [(src, trg) for src, trg in rows if zlib.crc32(src.encode()) % 2 != is_tuning]
    return {
        "tatoeba-3k": (tatoeba, 3000),
        "tatoeba-30k": (tatoeba, 30_000),
        "multi30k-10k": (aligned("multi30k/train", "de"), 10_000),
        **{f"ntrex-{trg}": (aligned("ntrex/news", trg), 1997) for trg in ("de", "ru", "ja")},
    }


def spoilt(pairs, count, seed):
    """Return a sample in which some pairs have passed their targets on, and each pair's sort."""
    pairs, sorts = random.Random(seed).sample(pairs, count), np.full(count, GOOD)
    mixed, share = list(pairs), count // 20
    by_length = sorted(range(share, 2 * share), key=lambda index: len(pairs[index][1]))
    for sort, chosen in ((ANY_LENGTH, list(range(share))), (LIKE_LENGTH, by_length)):
        for index, donor in zip(chosen, chosen[1:] + chosen[:1], strict=True):
            mixed[index], sorts[index] = (pairs[index][0], pairs[donor][1]), sort
    return normalize_pairs(frame_of(mixed)), sorts


def scores_of(frame, seed):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        events = Events(folder / "events")
        context = ScorerContext(LanguagePair("en", "de"), folder, folder, None, 0, events)
        builtin.train(context, frame, seed)
        [scores] = builtin.score(context, [frame])
    return np.array(scores)


def errors(scores, sorts):
    """Return the percentage of each sort that is on the wrong side of the threshold."""
    is_wrong = (scores >= THRESHOLD) != (sorts == GOOD)
    return [100 * is_wrong[sorts == sort].mean() for sort in (GOOD, ANY_LENGTH, LIKE_LENGTH)]


def main(*arguments):
    known = corpora("--tuning" in arguments)
    print(f"{'':<14}good dropped  shuffled kept  like length kept  CPU-seconds")
    for name in [name for name in arguments if name != "--tuning"] or known:
        found = []
        with cpu_time() as spent:
            for seed in SEEDS:
                frame, sorts = spoilt(*known[name], seed)
                found.append(errors(scores_of(frame, seed), sorts))
        good, shuffled, alike = np.mean(found, axis=0)
        seconds = spent.seconds / len(SEEDS)
        print(f"{name:<14}{good:11.2f}%{shuffled:14.2f}%{alike:17.2f}%{seconds:13.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
