from typing import Literal

from mtgraph.config.settings.base import LanguagePair, Record


class HeldOut(Record, frozen=True):
    share: float
    max_pairs: int


class Settings(LanguagePair, frozen=True):
    seed: int
    held_out: HeldOut | None  # none when both validation and test sets are given
    deduplicate: Literal["near", "exact"]
    max_pairs: int | None
    max_devtest_pairs: int | None
