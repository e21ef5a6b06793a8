from mtgraph.config.settings.base import LanguagePair, Record


class Reading(Record, frozen=True):
    """What a file cannot be trusted to say about itself."""

    encoding: str | None
    columns: list[int | str] | None  # source and target: by position from 1, or by heading
    delimiter: str | None
    quoting: bool | None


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
