"""Chooses the prefix or language tokens that tell a Hugging Face model its languages."""

import re
from collections.abc import Iterable

import langcodes

from mtgraph.config.settings.fetch_model import Settings
from mtgraph.errors import DataError
from mtgraph.models.formats.description import Prompting
from mtgraph.text import languages

_OPUS_TOKEN = re.compile(r">>(.+)<<")
_M2M_TOKEN = re.compile(r"__([a-z]{2,3})__|([a-z]{3}_[A-Z][a-z]{3})")  # M2M-100's, or NLLB's


def choose(model_type: str, pieces: Iterable[str], asked: Settings) -> Prompting:
    pattern = _OPUS_TOKEN if model_type == "marian" else _M2M_TOKEN
    matches = filter(None, map(pattern.fullmatch, sorted(pieces)))
    tokens = {match[match.lastindex or 0]: match[0] for match in matches}
    prefix = asked.prefix or ""

    def token(side: str) -> str:
        language, borrowed = getattr(asked, side), getattr(asked, f"{side}_token")
        named = borrowed or language
        if named in tokens.values():
            return str(named)
        canonical = languages.canonical(named)
        if code := named if named in tokens else canonical and languages.choose(canonical, tokens):
            return tokens[code]
        raise DataError(
            f"the model has no token for {named}; set teacher.{side}-token to a related language "
            f"that it has: {', '.join(tokens)}"
        )

    def refuse(*sides: str) -> None:
        if side := next((side for side in sides if getattr(asked, f"{side}_token")), None):
            raise DataError(f"this model takes no such token; remove teacher.{side}-token")

    if model_type == "m2m_100":
        return Prompting(prefix, token("src"), token("trg"))
    if model_type == "marian" and tokens:  # with several target languages, the source names one
        refuse("src")
        return Prompting(prefix, source_token=token("trg"))
    refuse("src", "trg")
    if model_type == "marian" or asked.prefix is not None:
        return Prompting(prefix)
    source, target = (
        langcodes.Language.get(language.partition("_")[0]).display_name()
        for language in (asked.src, asked.trg)
    )
    return Prompting(f"translate {source} to {target}: ")
