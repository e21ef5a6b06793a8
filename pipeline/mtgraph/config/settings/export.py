from mtgraph.config.settings.base import Record


class Settings(Record, frozen=True):
    formats: list[str]
    int8: bool
    model: str  # the name under which it was evaluated, unless it was chosen from an ensemble
