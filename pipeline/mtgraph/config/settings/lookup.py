from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    metrics: list[str]
    limit: int | None  # of the lines of further references
