"""`ntrex_test`: NTREX-128, Microsoft's translations of the WMT19 news test set."""

from collections.abc import Iterator

from mtgraph.corpus.formats import aligned
from mtgraph.corpus.importers import listed_languages, remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError

# At this commit every file has 1,997 lines. In the last release, six languages are misaligned.
_REVISION = "8561f6a622db9edad1217683e5c83daefd8bb2bf"
_ROOT = f"https://github.com/MicrosoftTranslator/NTREX/raw/{_REVISION}"
_REFERENCES = """
    afr amh arb aze-Latn bak bel bem ben bod bos bul cat ces ckb-Arab cym dan deu div dzo ell
    eng-GB eng-IN eng-US est eus ewe fao fas fij fil fin fra fra-CA fuc gle glg guj hau heb hin
    hmn hrv hun hye ibo ind isl ita jpn kan kat kaz khm kin kir kmr kor lao lav lit ltz mal mar
    mey mkd mlg mlt mon mri msa mya nde nep nld nno nob nso nya orm pan pol por por-BR prs pus
    ron rus shi sin slk slv smo sna-Latn snd-Arab som spa spa-MX sqi srp-Cyrl srp-Latn ssw swa
    swe tah tam tat tel tgk-Cyrl tha tir ton tsn tuk tur uig ukr urd uzb ven vie wol xho yor yue
    zho-CN zho-TW zul
"""
_SWISS_GERMAN = f"{_ROOT}/NTREX-additional/newstest2019-ref.gsw"
_URLS = {
    "eng": f"{_ROOT}/NTREX-128/newstest2019-src.eng.txt",
    **{code: f"{_ROOT}/NTREX-128/newstest2019-ref.{code}.txt" for code in _REFERENCES.split()},
}


def read(request: Request) -> Iterator[Pair]:
    request.stats.licence = "CC-BY-SA-4.0"
    urls = {"src": url_of(request.settings.src), "trg": url_of(request.settings.trg)}
    found = {side: (url, remote.fetch(request, url)) for side, url in urls.items()}
    return remote.read(request, aligned, found)


def url_of(language: str) -> str:
    if language.partition("_")[0] == "gsw":  # no language tag tells these two cantons apart
        raise DataError(
            f"NTREX has the Swiss German of Bern, {_SWISS_GERMAN}-BE.txt, and that of Zurich, "
            f"{_SWISS_GERMAN}-ZH.txt; download the one that you want, and name it with file_"
        )
    return _URLS[listed_languages.code_for(language, _URLS, "NTREX")]
