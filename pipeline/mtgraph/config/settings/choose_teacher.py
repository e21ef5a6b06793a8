from mtgraph.config.settings.base import Record


class Settings(Record, frozen=True):
    teachers: list[str]
