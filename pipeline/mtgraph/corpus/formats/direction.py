"""Finds the direction of a file that names its own source and target language."""

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats.base import OtherLanguagesError
from mtgraph.text import languages


def is_reversed(source: str | None, target: str | None, ours: LanguagePair, where: str) -> bool:
    """Tells whether the file's source is the config's target.

    A language that the file leaves open fits anything. If both directions fit, as between `en` and
    `en-GB`, the closer one is taken.
    """
    forward = _distance(source, target, ours.src, ours.trg)
    backward = _distance(source, target, ours.trg, ours.src)
    if forward is None and backward is None:
        theirs = " to ".join(filter(None, [source, target]))
        raise OtherLanguagesError(
            f"{where}: the file is {theirs}, but the config is {ours.src} to {ours.trg}"
        )
    return forward is None or (backward is not None and backward < forward)


def _distance(source: str | None, target: str | None, src: str, trg: str) -> int | None:
    first = languages.distance(src, source) if source else 0
    second = languages.distance(trg, target) if target else 0
    return None if first is None or second is None else first + second
