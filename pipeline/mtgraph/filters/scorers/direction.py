"""Gives a ready-made model its sides in the order that it was trained on."""

from pathlib import Path

import yaml

from mtgraph.config.settings.base import LanguagePair
from mtgraph.errors import DataError
from mtgraph.text import languages

_ANY_LANGUAGE = ("xx", "xxx")


def columns_for(metadata: Path, ours: LanguagePair) -> tuple[str, str]:
    """Returns our sides in the order that a Bicleaner or Bicleaner AI model's YAML file names."""
    described = yaml.load(metadata.read_bytes(), Loader=yaml.BaseLoader)  # `no` is Norwegian
    theirs = [described["source_lang"], described["target_lang"]]
    for columns in (("src", "trg"), ("trg", "src")):
        if all(map(_covers, theirs, (getattr(ours, column) for column in columns))):
            return columns
    raise DataError(
        f"the scorer's model is for {' and '.join(theirs)}, not {ours.src} and {ours.trg}"
    )


def _covers(theirs: str, ours: str) -> bool:
    base = (languages.canonical(theirs) or theirs).partition("_")[0]
    return theirs in _ANY_LANGUAGE or base == ours.partition("_")[0]
