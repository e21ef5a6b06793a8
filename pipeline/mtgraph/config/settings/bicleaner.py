from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    threshold: float
    min_fluency: float
