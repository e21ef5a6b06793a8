"""`file_PATH`: two aligned files, or one with a tab between the sides."""

from collections.abc import Iterator

from mtgraph.corpus.formats import aligned, tsv
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair


def read(request: Request) -> Iterator[Pair]:
    files = request.files
    return (
        tsv.read(files["pairs"]) if "pairs" in files else aligned.read(files["src"], files["trg"])
    )
