"""`ntrex_test`: NTREX-128, Microsoft's translations of the WMT19 news test set."""

from collections.abc import Iterator

import langcodes

from mtgraph.config import languages
from mtgraph.corpus.formats import aligned
from mtgraph.corpus.importers import remote
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair

_REVISION = "c9f006f2c132c932b83ccd7aaa6a35930dd9c370"
_FOLDER = f"https://github.com/MicrosoftTranslator/NTREX/raw/{_REVISION}/NTREX-128"
_MEMBERS_OF_MACROLANGUAGES = {"ara": "arb", "kur": "kmr"}


def read(request: Request) -> Iterator[Pair]:
    request.record.licence = "CC-BY-SA-4.0"
    sides = {"src": request.settings.src, "trg": request.settings.trg}
    found = {
        side: remote.first_found(request, _urls(language), f"NTREX has no {language}")
        for side, language in sides.items()
    }
    return remote.read(request, aligned, found)


def _urls(language: str) -> Iterator[str]:
    """Its files have codes such as `deu`, `por-BR`, `srp-Latn` and `zho-TW`."""
    for tag in languages.spellings(language):
        code = langcodes.Language.get(tag).to_alpha3()
        code = "-".join([_MEMBERS_OF_MACROLANGUAGES.get(code, code), *tag.split("-")[1:]])
        yield f"{_FOLDER}/newstest2019-{'src' if code == 'eng' else 'ref'}.{code}.txt"
