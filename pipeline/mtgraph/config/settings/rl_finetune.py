from mtgraph.config.sections.rl import Tuning
from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    seed: int
    tuning: Tuning
    function: str | None  # `FILE.py:NAME`, among the inputs
