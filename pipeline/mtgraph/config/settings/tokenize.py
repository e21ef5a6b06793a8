from mtgraph.config.settings.base import LanguagePair, Record


class Mixing(Record, frozen=True):
    """How synthetic pairs join the real ones."""

    tag: bool
    min_real_share: float


class Settings(LanguagePair, frozen=True, omit_defaults=True):
    seed: int | None  # None without augmentation, so that an ensemble shares one task.
    weights: list[float] | None  # One for each training set, or None if all are 1.
    augment: dict[str, float]
    max_tokens: int
    mixing: Mixing | None = None
