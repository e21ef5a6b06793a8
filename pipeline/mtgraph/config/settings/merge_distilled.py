from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    drop_worst: float
    holds_out: bool  # whether validation pairs are taken from the distilled ones
