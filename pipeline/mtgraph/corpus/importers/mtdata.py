"""`mtdata_Group-name-version-l1-l2`: a corpus in the index of the mtdata library."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs

from mtgraph.corpus.formats import direction
from mtgraph.corpus.importers import remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError, MtgraphError
from mtgraph.suggest import unknown
from mtgraph.tools import archives


def read(request: Request) -> Iterator[Pair]:
    home = platformdirs.user_cache_path("mtgraph", ensure_exists=True) / "mtdata"
    os.environ.setdefault("MTDATA", str(home))
    request.events.progress("loading mtdata's index", 0)
    # Importing it builds its index, from any mtdata*.py in the working directory too.
    with contextlib.chdir(request.scratch):
        from mtdata.cache import Cache
        from mtdata.index import INDEX
        from mtdata.parser import Parser

    entry = _entry(request.address, INDEX)
    first, second = (str(language) for language in entry.did.langs)
    is_reversed = direction.is_reversed(first, second, request.settings, request.address)

    def download(url: str, save_at: Path, **_: object) -> Path:
        """Replaces mtdata's download, which does not resume and gives up on certificates."""
        save_at.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(remote.fetch(request, url), save_at)
        archives.check(save_at, url)
        return save_at

    cache = Cache(request.scratch)
    cache.download = download
    try:
        parser = Parser(cache.get_entry(entry), ext=entry.in_ext or None, ent=entry)
        for row in parser.read_segs(show_pbar=False):
            if len(row) < 2 or not all(isinstance(side, str) for side in row[:2]):
                request.stats.skipped["one-side-missing"] += 1
            else:
                yield (row[1], row[0]) if is_reversed else (row[0], row[1])
    except MtgraphError:
        raise
    except Exception as error:  # mtdata raises nothing more specific
        raise DataError(f"mtdata cannot read {request.address}: {error}") from None


def _entry(name: str, index: Any) -> Any:
    group, *_, first, second = name.split("-")
    alike = {
        str(entry.did): entry
        for entry in index.get_entries()
        if entry.did.group == group and len(entry.did.langs) == 2
    }
    if name not in alike:
        same_languages = [other for other in alike if first in other and second in other]
        raise DataError(unknown("mtdata corpus", name, same_languages))
    return alike[name]
