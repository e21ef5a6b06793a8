from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    seed: int  # Neither aligner reads it: the built-in one draws nothing, and eflomal takes none.
