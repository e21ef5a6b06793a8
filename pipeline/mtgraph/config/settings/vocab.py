from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True, omit_defaults=True):
    seed: int
    size: int | None  # none lets the corpus size decide
    sample_size: int
    split: bool
    normalizes: bool = False  # whether it evens out spaces and accents, for an engine that does not
