"""Ranks runs by a metric. Scores on different test sets are never ranked against each other."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from mtgraph.config.measures import METRICS
from mtgraph.history.runs import Direction
from mtgraph.text.wording import set_name


class Ranking(NamedTuple):
    test_set: str | None  # None for those that lack the metric
    directions: list[Direction]  # the best first


def ranked(directions: Sequence[Direction], metric: str) -> list[Ranking]:
    """Rank each direction of a run once, on that one of its test sets which the most share."""
    rankings, left = [], list(directions)
    while scores := _by_test_set(left, metric):
        rows = max(scores, key=len)
        order = sorted(rows, key=lambda one: -METRICS[metric].merit(rows[one][metric]))
        best = rows[order[0]]
        rankings.append(Ranking(set_name(best["dataset"], best["dataset-id"]), order))
        left = [direction for direction in left if direction not in rows]
    return [*rankings, Ranking(None, left)] if left else rankings


def _by_test_set(directions: list[Direction], metric: str) -> list[dict[Direction, dict[str, Any]]]:
    """Return the rows of scores on each test set, the latest run's first."""
    scores: dict[tuple[str, str], dict[Direction, dict[str, Any]]] = defaultdict(dict)
    for direction in reversed(directions):
        for identity, row in direction.scores.items():
            if metric in row:
                scores[direction.pair, identity][direction] = row
    return list(scores.values())
