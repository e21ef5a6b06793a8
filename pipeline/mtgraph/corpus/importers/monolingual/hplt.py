"""`hplt_mono/VERSION`: web documents from the HPLT project (https://hplt-project.org).

A language can have terabytes. Its files are read in a shuffled order, one at a time, and only
until there is enough.
"""

import itertools
import random
from collections.abc import Iterator

import langcodes
import msgspec
from langcodes.data_dicts import MACROLANGUAGES

from mtgraph.config.settings.dataset_mono import Settings
from mtgraph.corpus.importers import remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.importers.monolingual.base import lines_of_first_found
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError
from mtgraph.text import languages

LISTS = {
    "mono/v2.0": "https://data.hplt-project.org/two/cleaned/{}_map.txt",
    "mono/v3.0": "https://data.hplt-project.org/three/sorted/{}.map",
}


class _Document(msgspec.Struct):
    text: str
    lang: list[str]  # the likeliest first
    seg_langs: list[str]  # one for each line of the text
    doc_scores: list[float]  # the overall score first


def read(request: Request, settings: Settings) -> Iterator[str]:
    lists = {LISTS[request.address].format(code): code for code in codes(settings.language)}
    missing = f"HPLT has no {request.address} for {settings.language}"
    found, path = remote.first_found(request, lists, missing)
    least = settings.min_document_score or 0
    urls = [url for url in map(str.strip, read_lines(path)) if url and _may_reach(url, least)]
    random.Random(found).shuffle(urls)
    paragraphs = (_paragraphs(request, url, lists[found], least) for url in urls)
    return itertools.islice(itertools.chain.from_iterable(paragraphs), settings.max_sentences)


def codes(language: str) -> list[str]:
    """Return the codes that HPLT may use, such as `deu_Latn`, or `cmn_Hans` for Chinese."""
    base = language.partition("_")[0]
    members = [code for code, macrolanguage in MACROLANGUAGES.items() if macrolanguage == base]
    script = "Hang" if base == "ko" else languages.script(language)
    tags = [f"{langcodes.Language.get(base, normalize=False).to_alpha3()}_{script}"]
    tags += [f"{langcodes.Language.get(m, normalize=False).to_alpha3()}_{script}" for m in members]
    return [tag for tag in tags if tag == tags[0] or languages.distance(language, tag) is not None]


def _may_reach(url: str, least: float) -> bool:
    """Version 3 sorts documents into files by their scores: `7_1.jsonl.zst` has those from 7 on."""
    score, is_sorted, _ = url.rpartition("/")[2].partition("_")
    return not (is_sorted and score.isdecimal()) or int(score) + 1 > least


def _paragraphs(request: Request, url: str, code: str, least: float) -> Iterator[str]:
    decode, skipped = msgspec.json.Decoder(_Document).decode, request.stats.skipped
    for number, line in enumerate(lines_of_first_found(request, [url], "HPLT lacks a file"), 1):
        try:
            document = decode(line)
        except msgspec.DecodeError as error:
            raise DataError(f"{url}:{number}: not a document of HPLT: {error}") from None
        if document.doc_scores[0] < least:
            skipped["documents-of-low-score"] += 1
        elif document.lang[0] != code:
            skipped["documents-in-other-languages"] += 1
        else:
            for own, paragraph in zip(document.seg_langs, document.text.split("\n"), strict=False):
                if own == code:
                    yield paragraph
                else:
                    skipped["paragraphs-in-other-languages"] += 1
