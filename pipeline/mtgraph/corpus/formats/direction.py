"""Finds the direction of a file that names its own source and target language."""

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats.base import OtherLanguagesError
from mtgraph.text import languages


def is_reversed(source: str | None, target: str | None, ours: LanguagePair, where: str) -> bool:
    """A language that the file leaves open fits anything."""

    def fits(tag: str | None, language: str) -> bool:
        return not tag or languages.distance(language, tag) is not None

    if fits(source, ours.src) and fits(target, ours.trg):
        return False
    if fits(source, ours.trg) and fits(target, ours.src):
        return True
    theirs = " to ".join(filter(None, [source, target]))
    raise OtherLanguagesError(
        f"{where}: the file is {theirs}, but the config is {ours.src} to {ours.trg}"
    )
