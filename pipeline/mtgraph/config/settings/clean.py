from mtgraph.config.sections.experiment import Rules
from mtgraph.config.settings.base import LanguagePair, Record


class Candidates(Record, frozen=True):
    """How to choose the pairs that may be held out."""

    seed: int
    max_pairs: int


class Settings(LanguagePair, frozen=True):
    rules: Rules | None  # none for a trusted set
    held_out: Candidates | None
