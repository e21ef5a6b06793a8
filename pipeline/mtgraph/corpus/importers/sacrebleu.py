"""`sacrebleu_NAME`: a test set that sacreBLEU knows, with its first reference."""

import copy
import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sacrebleu.dataset import DATASETS

from mtgraph.corpus.formats import aligned
from mtgraph.corpus.importers import remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError
from mtgraph.suggest import unknown
from mtgraph.text import languages
from mtgraph.tools import archives


def read(request: Request) -> Iterator[Pair]:
    if request.address not in DATASETS:
        raise DataError(unknown("sacreBLEU test set", request.address, DATASETS))
    dataset: Any = copy.copy(DATASETS[request.address])
    pair, is_reversed = _language_pair(request, list(dataset.langpairs))

    # sacreBLEU skips its own download, which neither retries nor guards its unpacking, for a
    # file that is already in its folder.
    dataset._outdir, dataset._rawdir = str(request.scratch), str(request.scratch / "raw")
    Path(dataset._rawdir).mkdir()
    for url, md5 in zip(dataset.data, dataset.md5 or [None] * len(dataset.data), strict=False):
        _provide(request, url, md5, Path(dataset._rawdir) / dataset._get_tarball_filename(url))

    files = Path(dataset.get_source_file(pair)), Path(dataset.get_reference_files(pair)[0])
    src, trg = files[::-1] if is_reversed else files
    return aligned.read_files(src, trg)


def _language_pair(request: Request, offered: list[str]) -> tuple[str, bool]:
    """Some sets exist in one direction only."""
    src, trg = request.settings.src, request.settings.trg
    for wanted, is_reversed in (((src, trg), False), ((trg, src), True)):
        for pair in offered:
            tags = pair.split("-")
            if len(tags) == 2 and None not in map(languages.distance, wanted, tags):
                return pair, is_reversed
    raise DataError(f"{request.address} has no {src} and {trg}; it has {', '.join(offered)}")


def _provide(request: Request, url: str, md5: str | None, path: Path) -> None:
    shutil.copyfile(remote.fetch(request, url), path)
    if md5 and hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest() != md5:
        raise DataError(f"{url} is not the file that sacreBLEU expects: its MD5 differs")
    if path.name.endswith((".tar.gz", ".tgz", ".zip")):
        archives.extract(path, path.parent, url)
