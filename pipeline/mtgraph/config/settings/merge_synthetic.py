from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    """`trg` is the language of the real text, and `src` the one that it was translated into."""
