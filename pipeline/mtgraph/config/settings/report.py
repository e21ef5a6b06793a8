from mtgraph.config.settings.base import LanguagePair, Record


class Reused(Record, frozen=True):
    """A task that was not run although its digest had changed."""

    label: str
    origin: str
    despite: list[str]


class Settings(LanguagePair, frozen=True):
    training_sets: list[str]
    test_sets: list[str]
    models: list[str]
    reused: list[Reused]
