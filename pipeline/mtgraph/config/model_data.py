"""What both the plan and the steps know about the data that comes with a trained model."""

import msgspec

from mtgraph.config.settings.base import LanguagePair
from mtgraph.errors import DataError
from mtgraph.text import languages

HELD_OUT = "held-out"
PUBLISHED_CONFIG = "config.yml"
NO_CORPUS = (
    "the corpus that teacher.model was trained on cannot be had: it was published without "
    "publish.corpora, has been removed since, or is of another language pair; give datasets.train"
)


class _Entry(msgspec.Struct):
    name: str


class _Datasets(msgspec.Struct):
    test: list[_Entry | str] = []


class Languages(msgspec.Struct):
    src: str
    trg: str


class _Published(msgspec.Struct):
    experiment: Languages
    datasets: _Datasets


def published_sets(config: bytes) -> tuple[LanguagePair, list[str]]:
    """Return the languages and the names of the test sets in a published model's config."""
    try:
        found = msgspec.yaml.decode(config, type=_Published)
    except msgspec.DecodeError as error:
        raise DataError(f"the published {PUBLISHED_CONFIG} is damaged: {error}") from None
    names = (each if isinstance(each, str) else each.name for each in found.datasets.test)
    pair = LanguagePair(found.experiment.src, found.experiment.trg)
    return pair, list(dict.fromkeys(names)) or [HELD_OUT]


def is_same_pair(found: LanguagePair, wanted: LanguagePair) -> bool:
    """`en-US` serves as `en`, but `pt-PT` not as `pt-BR`."""
    sides = (wanted.src, found.src), (wanted.trg, found.trg)
    return all(
        languages.distance(languages.canonical(ours) or ours, theirs) is not None
        for ours, theirs in sides
    )
