"""Measures a system's translations, sentence by sentence."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from mtgraph import digest
from mtgraph.metrics import behaviour, sacre, significance
from mtgraph.metrics.comet import Comet
from mtgraph.metrics.language import in_another_language
from mtgraph.metrics.measured import Measured
from mtgraph.text import placeholders

_MISCASED_SHARE = 0.3  # of the words that the reference has too


@dataclass(frozen=True)
class TestSet:
    language: str  # of the references
    references: Sequence[Sequence[str]]  # one whole translation of the set for each
    sources: Sequence[str] | None = None


def measure(
    translations: Sequence[str], test: TestSet, metrics: Sequence[str], comet: Comet | None = None
) -> Measured:
    """With the sources, the behaviour checks come too."""
    logging.getLogger("sacrebleu").setLevel(logging.ERROR)  # its advice names options of its own
    rows: dict[str, Any] = {}
    signatures = {}
    for name in metrics:
        if name == "comet":
            assert comet
            assert test.sources
            triples = zip(test.sources, translations, test.references[0], strict=True)
            rows[name] = [(score, 1) for score in comet.score(list(triples))]
            signatures[name] = comet.signature
        else:
            metric = _of_sacrebleu(name, test.language)
            rows[name] = metric._extract_corpus_statistics(translations, test.references)
            signatures[name] = str(metric.get_signature())
    for name, found in _behaviour(translations, test) if test.sources else ():
        rows[name], signatures[name] = found, "behaviour:1"
    statistics = {name: np.array(found, np.float64) for name, found in rows.items()}
    return Measured(statistics, signatures, digest.of_value(list(map(list, test.references))))


def summary(measured: Measured) -> dict[str, dict[str, Any]]:
    """As `score --json` prints it."""
    return {
        name: {
            "score": measured.score(name),
            "signature": signature,
            "interval": significance.interval(name, measured.statistics[name]),
        }
        for name, signature in measured.signatures.items()
    }


def _of_sacrebleu(name: str, language: str) -> Metric:
    if name == "bleu":
        return sacre.bleu(language)
    if name == "ter":
        unspaced = language.partition("_")[0] in ("zh", "yue", "wuu", "ja")
        return TER(normalized=unspaced, asian_support=unspaced)
    return CHRF(word_order=2 if name == "chrf++" else 0)


def _behaviour(
    translations: Sequence[str], test: TestSet
) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    """Whether each sentence has the fault, and whether it could. What the reference does too,
    such as spelling out a number, is no fault."""
    references = test.references[0]
    triples = list(zip(test.sources or (), translations, references, strict=True))
    yield "empty", [(bool(r.strip()) > bool(t.strip()), 1) for _, t, r in triples]
    checks = {
        "copied": (behaviour.copies, None),
        "repeated": (behaviour.repeats, None),
        "lost-numbers": (behaviour.lost_numbers, behaviour.numbers),
        "lost-urls": (behaviour.lost_urls, behaviour.urls),
        "lost-placeholders": (behaviour.lost_placeholders, placeholders.find),
    }
    for name, (fault, occasions) in checks.items():
        found = [fault(s, t) > fault(s, r) for s, t, r in triples]
        possible = [not occasions or bool(occasions(s)) for s, _, _ in triples]
        yield name, list(zip(found, possible, strict=True))
    foreign = [in_another_language(list(s), test.language) for s in (translations, references)]
    yield "wrong-language", [(ours > theirs, 1) for ours, theirs in zip(*foreign, strict=True)]
    yield "wrong-case", [(_is_miscased(t, r), 1) for _, t, r in triples]
    yield "length-ratio", [(len(t), len(r)) for _, t, r in triples]


def _is_miscased(translation: str, reference: str) -> bool:
    words, right = (re.findall(r"\w+", text) for text in (translation, reference))
    folded = {word.casefold() for word in right}
    shared = [word in right for word in words if word.casefold() in folded]
    return shared.count(False) > max(1, _MISCASED_SHARE * len(shared))
