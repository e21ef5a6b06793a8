from typing import Literal

from mtgraph.config.sections.experiment import HeldOut
from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    seed: int
    held_out: HeldOut | None  # none when both validation and test sets are given
    deduplicate: Literal["near", "exact"]
    max_pairs: int | None
    max_devtest_pairs: int | None
    replays: bool = False  # whether the one training set is an earlier model's merged corpus
