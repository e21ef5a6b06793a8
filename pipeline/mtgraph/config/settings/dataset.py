from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    address: str | None
    sha256: str | None
    limit: int | None
