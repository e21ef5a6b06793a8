from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    seed: int
    size: int | None  # none lets the corpus size decide
    sample_size: int
    split: bool
