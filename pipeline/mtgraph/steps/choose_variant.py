"""Ranks the variants of a sweep by their translations of the validation set.

Cross-entropies would not do: they cannot be compared across vocabularies, and say nothing of RL or
of decoding. The test scores are only listed.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from mtgraph.config.measures import HEADLINE, METRICS
from mtgraph.config.settings.choose_variant import (
    FORMAT,
    RANKING,
    Ranked,
    Ranking,
    Scores,
    Settings,
)
from mtgraph.corpus.segments import Corpus, Pair
from mtgraph.errors import DataError
from mtgraph.metrics import significance
from mtgraph.metrics.measured import Measured, metric
from mtgraph.metrics.measures.base import TestSet
from mtgraph.metrics.measuring import measure
from mtgraph.steps.job import STATS, Job
from mtgraph.text.wording import counted
from mtgraph.training.selection import best_on_validation

_LEAST_SHARE_IN_COMMON = 0.5

Mask = NDArray[np.bool_]


def run(settings: Settings, job: Job) -> None:
    folders = job.numbered("variants")
    validation = [list(Corpus.at(folder, settings, "devtest")) for folder in folders]
    masks = _in_common(validation)
    sentences = int(masks[0].sum())
    if not sentences or sentences < _LEAST_SHARE_IN_COMMON * min(map(len, validation)):
        raise DataError(
            f"the variants' validation sets have only {counted(sentences, 'sentence')} in common, "
            "too few to rank them; give datasets.devtest"
        )
    test_masks = [
        _in_common([list(Corpus.at(folder, settings, f"test-{index}")) for folder in folders])
        for index in range(len(settings.test_sets))
    ]

    ranked = []
    for number, folder in enumerate(folders):
        stats = {path.parent.name: job.read_json(path) for path in folder.glob(f"models/*/{STATS}")}
        model = best_on_validation(dict(sorted(stats.items())))
        statistics = _statistics(folder, validation[number], settings)[masks[number]]
        tests = [
            _scores(name, folder / "models" / model / str(index), test_masks[index][number])
            for index, name in enumerate(settings.test_sets)
        ]
        score = metric(settings.metric).score(statistics.sum(axis=0))
        interval = list(significance.interval(settings.metric, statistics))
        ranked.append(Ranked(number, settings.variants[number], model, score, interval, tests))
    ranked.sort(key=lambda variant: -variant.validation)

    shutil.copytree(folders[ranked[0].number] / "model", job.outputs / "model")
    job.write_json(
        RANKING, msgspec.to_builtins(Ranking(FORMAT, settings.metric, sentences, ranked))
    )
    title = METRICS[settings.metric].title
    job.events.note(f"ranked {counted(len(ranked), 'variant')} by {title} on validation")


def _in_common(corpora: Sequence[list[Pair]]) -> list[Mask]:
    """Mark the pairs that every corpus has. No variant has trained on those."""
    common = set.intersection(*map(set, corpora))
    return [np.array([pair in common for pair in corpus], np.bool_) for corpus in corpora]


def _statistics(folder: Path, pairs: list[Pair], settings: Settings) -> NDArray[np.float64]:
    translations = (folder / "hypotheses.txt").read_text(encoding="utf-8").split("\n")[:-1]
    test = TestSet(settings.trg, [[target for _, target in pairs]])
    return measure(translations, test, [settings.metric]).statistics[settings.metric]


def _scores(name: str, folder: Path, mask: Mask) -> Scores:
    measured = Measured.load(folder)
    shown = [each for each in HEADLINE if each in measured.statistics and mask.any()]
    return Scores(name, int(mask.sum()), {each: measured.score(each, mask) for each in shown})
