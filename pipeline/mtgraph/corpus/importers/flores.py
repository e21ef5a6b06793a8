"""`flores_dev` and `flores_devtest`: FLORES-200."""

from collections.abc import Iterator
from pathlib import Path

from mtgraph.corpus.formats import aligned
from mtgraph.corpus.importers import listed_languages, remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair
from mtgraph.tools import archives

_URL = "https://dl.fbaipublicfiles.com/nllb/flores200_dataset.tar.gz"


def read(request: Request) -> Iterator[Pair]:
    archives.extract(remote.fetch(request, _URL), request.scratch, _URL)
    request.stats.licence = "CC-BY-SA-4.0"
    split = request.address
    files = {path.stem: path for path in request.scratch.glob(f"*/{split}/*.{split}")}

    def file_of(language: str) -> Path:
        return files[listed_languages.code_for(language, sorted(files), "FLORES-200")]

    return aligned.read_files(file_of(request.settings.src), file_of(request.settings.trg))
