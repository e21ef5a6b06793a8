"""Measures how well a scorer tells true pairs from shuffled ones."""

import numpy as np

from mtgraph.corpus.segments import read_segments


def auc(good, bad):
    """The chance that a good pair outscores a bad one."""
    differences = np.subtract.outer(good, bad)
    return float(np.mean(np.sign(differences) + 1) / 2)


def shuffled(pairs):
    return [(src, trg) for (src, _), (_, trg) in zip(pairs, pairs[1:] + pairs[:1], strict=True)]


def scores_by_set(tasks):
    """By what follows `bicleaner-score-` in the label."""
    return {
        task["label"].removeprefix("bicleaner-score-"): [
            float(line) for line in read_segments(tasks.output_of(task) / "scores.zst")
        ]
        for task in tasks
        if task["kind"] == "bicleaner-score"
    }
