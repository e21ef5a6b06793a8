from mtgraph.config.settings.base import Record


class Settings(Record, frozen=True):
    trg: str
    model: str
    dataset: str
