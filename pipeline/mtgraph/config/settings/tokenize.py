from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    seed: int | None  # None without augmentation, so that an ensemble shares one task.
    weights: list[float] | None  # One for each training set, or None if all are 1.
    augment: dict[str, float]
    max_tokens: int
