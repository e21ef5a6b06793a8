"""Counts what became of machine-made pairs, and keeps a few of each outcome for the report."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from mtgraph.corpus.segments import Pair
from mtgraph.filters.counts import FilterCounts

KEPT = "kept"
_SAMPLES = 8
_LONGEST_SAMPLE = 300


class Outcomes:
    def __init__(self, reasons: Sequence[str]) -> None:
        self._reasons, self._counts, self._generator = reasons, Counter[str](), random.Random(0)
        self._samples: dict[str, list[Pair]] = defaultdict(list)

    def kept(self, judged: Iterable[tuple[Pair, str]]) -> Iterator[Pair]:
        """Count pairs with their outcomes, and pass on those that are kept."""
        for pair, outcome in judged:
            self._counts[outcome] += 1
            seen = self._counts[outcome]
            slot = seen - 1 if seen <= _SAMPLES else self._generator.randrange(seen)
            if slot < _SAMPLES:
                shown = pair[0][:_LONGEST_SAMPLE], pair[1][:_LONGEST_SAMPLE]
                self._samples[outcome][slot : slot + 1] = [shown]
            if outcome == KEPT:
                yield pair

    @property
    def counts(self) -> FilterCounts:
        return FilterCounts(
            self._counts[KEPT], {name: self._counts[name] for name in self._reasons}
        )

    def stats(self) -> dict[str, object]:
        outcomes = [name for name in (KEPT, *self._reasons) if name in self._samples]
        return self.counts.stats() | {"samples": {name: self._samples[name] for name in outcomes}}
