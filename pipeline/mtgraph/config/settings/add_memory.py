from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    max_pairs: int
