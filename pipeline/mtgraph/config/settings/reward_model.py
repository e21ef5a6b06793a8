from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    seed: int
    held_out: list[bool]  # for each set of preferences
