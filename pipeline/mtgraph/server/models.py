"""The models that are served, their languages as clients spell them, and the choice among them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import langcodes
from starlette.exceptions import HTTPException

from mtgraph.inference.texts import TextTranslator
from mtgraph.text import languages

_CODE = re.compile(r"[A-Za-z]{2,3}(?:[-_@][A-Za-z0-9]{1,10}){0,3}")
_LIBRETRANSLATE_CODES = {"pb": "pt_br", "zt": "zh_hant"}


class Served(NamedTuple):
    name: str
    translator: TextTranslator


def tag(language: str) -> str:
    """Spell a language as LibreTranslate and Weblate do: `de`, `pt-BR`, `zh-Hans`."""
    return "zh-Hans" if language == "zh" else str(langcodes.Language.get(language, normalize=False))


def name_of(language: str) -> str:
    return langcodes.Language.get(tag(language)).display_name()


def language_of(code: str) -> str:
    """Return the language that a client's code means."""
    if _CODE.fullmatch(code):
        language = _LIBRETRANSLATE_CODES.get(code.lower()) or languages.canonical(code)
        if language:
            return language
    raise HTTPException(400, f"{code[:40]} is not supported")


class Models:
    """Of two models that suit a request equally well, the earlier one gets it."""

    def __init__(self, served: Sequence[Served]) -> None:
        self.served = served
        sides = (side for _, model in served for side in (model.src, model.trg))
        self.languages = list(dict.fromkeys(sides))

    def targets_of(self, source: str) -> list[str]:
        return list(dict.fromkeys(model.trg for _, model in self.served if model.src == source))

    def suiting(self, source: str | None, target: str, name: str | None = None) -> list[Served]:
        """Return the models that can serve a request, the best first. No source means any."""
        ranked = []
        for served in self.served:
            model = served.translator
            into = languages.distance(model.trg, target)
            out_of = languages.distance(model.src, source) if source else 0
            if name in (None, served.name) and into is not None and out_of is not None:
                ranked.append(((into, out_of), served))
        return [served for _, served in sorted(ranked, key=lambda entry: entry[0])]

    def refusal(self, source: str | None, target: str, name: str | None) -> HTTPException:
        """Say why no model suits a request, and what there is."""
        wanted = f"{tag(source)} to {tag(target)}" if source else tag(target)
        if name is not None:
            is_known = any(name == served.name for served in self.served)
            wanted = f"{wanted} with the model {name}" if is_known else f"the model {name[:40]}"
        offer = ", ".join(f"{own} ({tag(m.src)} to {tag(m.trg)})" for own, m in self.served)
        return HTTPException(400, f"{wanted} is not supported; the models are {offer}")
