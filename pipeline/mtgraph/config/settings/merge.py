from mtgraph.config.settings.base import LanguagePair, Record


class HeldOut(Record, frozen=True):
    seed: int
    share: float
    max_pairs: int


class Settings(LanguagePair, frozen=True):
    held_out: HeldOut | None  # none when both validation and test sets are given
