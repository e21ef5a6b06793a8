from mtgraph.config.settings.base import Record


class Settings(Record, frozen=True):
    beam_size: int
    int8: bool
    marian_args: dict[str, str]
