from mtgraph.config.settings.base import LanguagePair, Record


class Rules(Record, frozen=True):
    repair: bool
    max_words: int
    max_length_ratio: float
    min_letter_share: float
    untranslated: bool
    numbers: bool
    urls: bool
    placeholders: bool
    language_id: bool


class Candidates(Record, frozen=True):
    """How to choose the pairs that may be held out."""

    seed: int
    max_pairs: int


class Settings(LanguagePair, frozen=True):
    rules: Rules | None  # none for a trusted set
    held_out: Candidates | None
