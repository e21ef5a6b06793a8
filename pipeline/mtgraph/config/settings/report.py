from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    training_sets: list[str]
    test_sets: list[str]
    models: list[str]
