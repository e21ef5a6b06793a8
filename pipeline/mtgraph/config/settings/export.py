from mtgraph.config.settings.base import Record


class Settings(Record, frozen=True):
    formats: list[str]
    int8: bool
