from mtgraph.config.sections.experiment import Rules
from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    rules: Rules | None  # none for a trusted set
