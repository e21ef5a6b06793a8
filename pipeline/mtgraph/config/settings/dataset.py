from mtgraph.config.sections.datasets import Reading
from mtgraph.config.settings.base import LanguagePair, Record


class Modifier(Record, frozen=True):
    name: str
    seed: int


class Folder(Record, frozen=True):
    """How the input files are read, for a folder or a glob."""

    fallback_format: str | None  # of the files whose names do not tell
    aligned: dict[str, str]  # the name of each source file that has a target file, and that one's
    has_other_locales: bool  # whether catalogues were left out because they are another locale's


class Settings(LanguagePair, frozen=True, omit_defaults=True):
    address: str | None  # what a provider calls it
    urls: dict[str, str]  # "src" and "trg", or "pairs"
    sha256: list[str]
    limit: int | None
    reading: Reading
    modifier: Modifier | None
    folder: Folder | None = None
