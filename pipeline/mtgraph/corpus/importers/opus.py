"""`opus_NAME/VERSION`: a corpus of OPUS (https://opus.nlpl.eu)."""

import dataclasses
import itertools
from collections.abc import Iterator

import langcodes
import msgspec

from mtgraph.corpus.formats import opus_archive
from mtgraph.corpus.importers import remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair
from mtgraph.text import languages

# Each corpus keeps the codes of its makers. These follow no rule.
_IRREGULAR_CODES = {
    "cbk": ["cbk_zam"],
    "dtp": ["kzj"],
    "fa_af": ["prs"],
    "ja": ["jp"],
    "nb": ["no_nb"],
    "no": ["no_nb"],
    "ro": ["mo"],
    "rup": ["roa_rup"],
    "sgs": ["bat_smg"],
    "sr": ["sr_ec"],
    "sr_latn": ["sr_el", "sh", "hbs", "sh_latn"],
    "sr_latn_me": ["cnr", "cnr_latn", "me", "me_Latn"],
    "sr_me": ["cnr", "cnr_cyrl", "me_Cyrl"],
    "sw_cd": ["swc"],
    "tyj": ["tmp"],
    "yue": ["zh_yue"],
    "zh": ["cmn", "zhs", "zh_sg"],
    "zh_hant": ["zht", "zh_HK", "zh_hk", "zh_mo"],
}
# Some corpora do not tell these languages apart.
_AS_SERBO_CROATIAN = {
    "bs": ["hbs", "sh", "sh_latn"],
    "hr": ["hbs", "sh", "sh_latn"],
    "sr": ["sh_cyrl"],
}


def read(request: Request) -> Iterator[Pair]:
    src, trg = request.settings.src, request.settings.trg
    urls = archives_for(request.address, src, trg)
    found = remote.first_found(request, urls, f"OPUS has no {request.address} for {src} and {trg}")
    src_code, trg_code = urls[found[0]]
    for language, code in ((src, src_code), (trg, trg_code)):
        if code in _AS_SERBO_CROATIAN.get(language, []):
            request.events.warning(
                f"{request.address} has no {language} of its own, so its Serbo-Croatian ({code}) "
                "is read, which may hold Bosnian, Croatian, Montenegrin and Serbian"
            )
    as_named = msgspec.structs.replace(request.settings, src=src_code, trg=trg_code)
    return remote.read(
        dataclasses.replace(request, settings=as_named), opus_archive, {"pairs": found}
    )


def archives_for(corpus: str, src: str, trg: str) -> dict[str, tuple[str, str]]:
    """Returns the archive's possible URLs, the likeliest first, each with its language codes."""
    of_src, of_trg = (codes(side) + _AS_SERBO_CROATIAN.get(side, []) for side in (src, trg))
    pairs = [pair for pair in itertools.product(of_src, of_trg) if pair[0] != pair[1]]
    # The codes are in alphabetical order, except in a few archives of NLLB and Europarl.
    return {
        f"https://object.pouta.csc.fi/OPUS-{corpus}/moses/{first}-{second}.txt.zip": pair
        for backwards in (False, True)
        for pair in pairs
        for first, second in [sorted(pair, reverse=backwards)]
    }


def codes(language: str) -> list[str]:
    """Returns the codes that OPUS may use: it has both `zh_TW` and `zh_tw`, and `sw` and `swa`."""
    tags = [tag.replace("-", "_") for tag in languages.spellings(language)]
    tags += [*map(str.lower, tags), *_IRREGULAR_CODES.get(language, [])]
    if len(language) == 2:
        tags.append(langcodes.Language.get(language).to_alpha3())
    return list(dict.fromkeys(tags))
