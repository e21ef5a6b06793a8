"""chrF with precision and recall weighted equally.

The usual chrF counts recall twice as much, which a policy learns to exploit by rambling.
"""

from collections.abc import Sequence

from fastchrf import pairwise_chrf

from mtgraph.rl.rewards.base import Attempt, Reward, Supplies


def create(supplies: Supplies) -> Reward:
    return _balanced_chrf


def _balanced_chrf(attempts: Sequence[Attempt]) -> list[float]:
    translations = [[attempt.translation] for attempt in attempts]
    references = [[attempt.reference or ""] for attempt in attempts]
    return [score / 100 for [[score]] in pairwise_chrf(translations, references, beta=1.0)]
