"""Reads the glossaries among a task's inputs."""

import itertools
from pathlib import Path

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Corpus
from mtgraph.text.glossary import Glossary


def read(inputs: Path, src: str, trg: str) -> Glossary | None:
    """Join the corpora `glossary/0`, `glossary/1` and so on. Return None if there are none."""
    folders = sorted(inputs.glob("glossary/*"), key=lambda folder: int(folder.name))
    corpora = (Corpus.at(folder, LanguagePair(src, trg)) for folder in folders)
    return Glossary(src, trg, itertools.chain.from_iterable(corpora)) if folders else None
