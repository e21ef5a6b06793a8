from mtgraph.config.settings.base import LanguagePair, Record


class Sample(Record, frozen=True):
    seed: int
    size: int


class Remote(Record, frozen=True):
    address: str | None  # none for a local model, which is among the inputs
    revision: str | None
    sha256: str | None


class Settings(LanguagePair, frozen=True):
    sample: Sample
