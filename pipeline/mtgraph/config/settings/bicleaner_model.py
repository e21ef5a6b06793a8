from mtgraph.config.settings.base import LanguagePair, Record


class Sample(Record, frozen=True):
    seed: int
    size: int


class Settings(LanguagePair, frozen=True):
    sample: Sample
