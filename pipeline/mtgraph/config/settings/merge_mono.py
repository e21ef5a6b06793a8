from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    language: str
    min_fluencies: list[float]  # one for each set
    max_sentences: int
