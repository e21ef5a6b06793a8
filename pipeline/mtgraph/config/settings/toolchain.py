from mtgraph.config.settings.base import Record


class Settings(Record, frozen=True):
    name: str
    platform: str
    requirements: list[str]
    resolve: bool  # whether pip adds what the requirements depend on
    environment: dict[str, str]
