"""Lists the corpora that OPUS has for a language pair."""

import itertools
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import msgspec

from mtgraph.corpus.importers.opus import codes
from mtgraph.errors import DataError
from mtgraph.events import Events
from mtgraph.text import languages
from mtgraph.tools.download import download

_HOLD_TEST_SETS = {
    "WMT-News": "the WMT test sets, and the source of NTREX",
    "NeuLab-TedTalks": "the TED validation and test sets",
    "IWSLT.*": "the IWSLT test sets",
    "Tatoeba": "the Tatoeba test sets",
    "tico-19": "the TICO-19 test set",
    "(FLORES|NTREX).*": "that test set",
}


class _Listed(msgspec.Struct):
    corpus: str
    version: str
    alignment_pairs: int | str | None = None  # empty where OPUS has not counted


class _Reply(msgspec.Struct):
    corpora: list[_Listed]


@dataclass(frozen=True)
class Found:
    name: str
    pairs: int
    test_sets: str | None  # that it is known to hold


def discover(src: str, trg: str) -> list[Found]:
    """Returns the corpora for this language pair, the largest first."""
    found: dict[str, Found] = {}
    pairs_of_codes = itertools.product(_usual_codes(src), _usual_codes(trg))
    for listed in (entry for pair in pairs_of_codes for entry in _ask(*pair)):
        name = f"opus_{listed.corpus}/{listed.version}"
        pairs = listed.alignment_pairs if isinstance(listed.alignment_pairs, int) else 0
        found.setdefault(name, Found(name, pairs, _test_sets_in(listed.corpus)))
    if not found:
        raise DataError(f"OPUS has no corpus for {src} and {trg}")
    return sorted(found.values(), key=lambda corpus: (-corpus.pairs, corpus.name))


def _usual_codes(language: str) -> list[str]:
    """Returns the two likeliest codes, and any other of two letters, such as `nb` for `no`."""
    short = [tag for tag in languages.spellings(language) if len(tag) == len(language) == 2]
    return list(dict.fromkeys(codes(language)[:2] + short))


def _test_sets_in(corpus: str) -> str | None:
    held = (what for key, what in _HOLD_TEST_SETS.items() if re.fullmatch(key, corpus, re.I))
    return next(held, None)


def _ask(source: str, target: str) -> list[_Listed]:
    query = {"source": source, "target": target, "preprocessing": "moses", "version": "latest"}
    url = f"https://opus.nlpl.eu/opusapi/?{urlencode(query)}"
    with tempfile.TemporaryDirectory() as folder:
        reply = download(url, Path(folder), Events(Path(folder) / "events"))
        try:
            return msgspec.json.decode(reply.read_bytes(), type=_Reply).corpora
        except msgspec.DecodeError as error:
            raise DataError(f"{url}: not the list that was expected: {error}") from None
