from mtgraph.config.settings.base import Record


class SentenceRules(Record, frozen=True):
    """Those of the cleaning rules that need no translation."""

    repair: bool
    max_words: int
    min_letter_share: float
    language_id: bool
    one_script: bool | None = None


class Settings(Record, frozen=True):
    language: str
    rules: SentenceRules | None  # none for a trusted set
