"""`origin.json` says which corpora a scorer's training pairs were drawn from."""

from pathlib import Path

import msgspec

from mtgraph import digest, versioned
from mtgraph.config.settings.bicleaner_model import Sample
from mtgraph.corpus.segments import Corpus

FILE_NAME = "origin.json"
_FORMAT = 1


class Origin(msgspec.Struct):
    format: int
    sample: Sample
    corpora: list[str] | None  # their checksums; none if the scorer is to learn from no others


def write(folder: Path, sample: Sample, corpora: list[Corpus] | None) -> None:
    checksums = None if corpora is None else list(map(_checksum, corpora))
    (folder / FILE_NAME).write_bytes(msgspec.json.encode(Origin(_FORMAT, sample, checksums)))


def sample_to_learn_from(scorer: Path, corpus: Corpus) -> Sample | None:
    """Return how to sample a corpus that the scorer was trained without for being small."""
    if not (path := scorer / FILE_NAME).exists():  # It is ready-made, or of the first release.
        return None
    origin = versioned.decode(path.read_bytes(), Origin, _FORMAT, path)
    return None if origin.corpora is None or _checksum(corpus) in origin.corpora else origin.sample


def _checksum(corpus: Corpus) -> str:
    return digest.of_value(sorted(map(digest.of_file, (corpus.src, corpus.trg))))
