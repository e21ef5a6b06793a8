from mtgraph.config.settings.base import LanguagePair


class Settings(LanguagePair, frozen=True):
    """The files are among the inputs, unless `published` or `urls` says where they are."""

    published: str | None  # a remote location, with its version
    urls: dict[str, str]  # of the folders `lineage` and `corpora`
    languages: LanguagePair | None  # by which the corpora are named; a published model tells them
    test_sets: list[str]  # the names of those among the corpora, likewise
    joins_tests: bool  # whether the model's own test sets are also written as one
    needs_corpus: bool
