from mtgraph.config.sections.datasets import Reading
from mtgraph.config.settings.base import LanguagePair, Record


class Modifier(Record, frozen=True):
    name: str
    seed: int


class Settings(LanguagePair, frozen=True):
    address: str | None  # what a provider calls it
    urls: dict[str, str]  # "src" and "trg", or "pairs"
    sha256: list[str]
    limit: int | None
    reading: Reading
    modifier: Modifier | None
