"""One spelling for each language, however it was written."""

import functools

import langcodes
from langcodes.data_dicts import LIKELY_SUBTAGS

_ALIASES = {"cmn": "zh"}  # corpora label Mandarin both ways


@functools.cache
def canonical(tag: str) -> str | None:
    """`de`, `zh_hant` or `pt_br`; None for something that is not a language tag."""
    if not langcodes.tag_is_valid(tag):
        return None
    parsed = langcodes.Language.get(tag)
    if parsed.language is None or parsed.variants or parsed.extensions or parsed.private:
        return None
    language = _ALIASES.get(parsed.language, parsed.language)
    script, territory = parsed.maximize().script, parsed.territory
    if script == langcodes.Language.get(language).maximize().script:
        script = None
    if language == "zh":  # zh_TW and zh_CN are how many tools spell the two scripts
        territory = None
    return "_".join(filter(None, [language, script, territory])).lower()


def script(language: str) -> str | None:
    """The ISO 15924 code of the script that a language is usually written in, if it is known."""
    parsed = langcodes.Language.get(language)
    if parsed.script is None and parsed.language not in LIKELY_SUBTAGS:
        return None
    return parsed.maximize().script
