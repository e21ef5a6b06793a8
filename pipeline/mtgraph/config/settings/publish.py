from mtgraph.config.settings.base import Record


class Settings(Record, frozen=True):
    location: str
    version: str | None
