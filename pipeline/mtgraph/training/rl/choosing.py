"""Chooses among a teacher's candidate translations by the rewards of RL."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from fastchrf import pairwise_chrf

from mtgraph.metrics.faults import fault_of
from mtgraph.training.rl.rewards.base import Hypothesis
from mtgraph.training.rl.rewards.mixture import RewardMixture

NO_TRANSLATION = "no-translation"
# The teacher's own order decides between candidates that agree about equally well.
_FIRST_BONUS = 0.02


class Sentence(NamedTuple):
    source: str
    reference: str | None
    candidates: list[str]  # the teacher's best first


class Choice(NamedTuple):
    translation: str
    reward: float = 0.0
    fault: str | None = None  # which every candidate has, or at least the best


def choose(
    sentences: Sequence[Sentence], rewards: RewardMixture, agreement_weight: float
) -> list[Choice]:
    """Return each sentence's best candidate that has no fault. Of equals, the earlier wins."""
    hypotheses = [Hypothesis(s.source, s.reference, c) for s in sentences for c in s.candidates]
    totals = iter(rewards(hypotheses).total)
    scores = [list(itertools.islice(totals, len(s.candidates))) for s in sentences]
    if agreement_weight:
        for own, sentence in zip(scores, sentences, strict=True):
            for index, value in enumerate(agreements(sentence.candidates)):
                own[index] += agreement_weight * (value + _FIRST_BONUS / (index + 1))
    return list(map(_best, sentences, scores))


def agreements(candidates: list[str]) -> list[float]:
    """Return each candidate's mean chrF, from 0 to 1, with the others as references.

    This is minimum Bayes risk decoding. Recall gets no extra weight, or the longest would win.
    """
    if len(candidates) < 2:
        return [1.0] * len(candidates)
    [table] = pairwise_chrf([candidates], [candidates], beta=1.0)
    return [(sum(row) - row[index]) / (100 * (len(row) - 1)) for index, row in enumerate(table)]


def _best(sentence: Sentence, scores: list[float]) -> Choice:
    faulty = []
    for index in sorted(range(len(scores)), key=lambda index: -scores[index]):
        candidate = sentence.candidates[index]
        if not (fault := fault_of(candidate, sentence.source)):
            return Choice(candidate, scores[index])
        faulty.append(Choice(candidate, fault=fault))
    return faulty[0] if faulty else Choice("", fault=NO_TRANSLATION)
