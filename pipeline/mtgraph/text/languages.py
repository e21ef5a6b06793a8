"""One spelling for each language, however it was written."""

import functools
from collections.abc import Iterable

import langcodes
from langcodes.data_dicts import LIKELY_SUBTAGS, MACROLANGUAGES

_ALIASES = {"cmn": "zh"}  # corpora label Mandarin both ways
# Beyond the macrolanguages that CLDR lets one of their members stand for.
_MACROLANGUAGES = {"nb": "no", "pbt": "ps"}
# The members that FLORES-101 offered as Fula and Quechua. They serve as no other member.
_STAND_INS = {"fuv": "ff", "quy": "qu"}
_SAME_SCRIPTS = {"Hang": "Kore"}  # Korean is Hangul, with Han characters or without


class AmbiguousError(Exception):
    pass


@functools.cache
def canonical(tag: str) -> str | None:
    """Returns a code such as `de`, `zh_hant` or `pt_br`, or None if this is no language tag."""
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
    """Returns the ISO 15924 code of the language's usual script, if it is known."""
    parsed = langcodes.Language.get(language)
    if parsed.script is None and parsed.language not in LIKELY_SUBTAGS:
        return None
    return parsed.maximize().script


@functools.cache
def distance(language: str, tag: str) -> int | None:
    """Rates how well text labelled `tag` serves as `language`: 0 is best, and None is not at all.

    `en-US` serves as `en`, and `pt` as `pt_br`. But `pt-PT` does not serve as `pt_br`.
    """
    if not (other := canonical(tag)):
        return None
    if other == language:
        return 0
    ours, theirs = (
        langcodes.Language.get(code).prefer_macrolanguage() for code in (language, other)
    )
    full = ours.maximize(), theirs.maximize()
    if len({_SAME_SCRIPTS.get(str(f.script), f.script) for f in full}) > 1:
        return None
    if _STAND_INS.get(str(theirs.language)) == language:
        return 3
    if len({_MACROLANGUAGES.get(str(f.language), f.language) for f in full}) > 1:
        return None
    if ours.territory == theirs.territory:
        return 1
    if ours.territory and theirs.territory:
        return None
    return 2 if full[0].territory == full[1].territory else 3


def choose(language: str, tags: Iterable[str]) -> str | None:
    """Returns the tag that serves best as `language`, if any does."""
    distances = {tag: d for tag in tags if (d := distance(language, tag)) is not None}
    best = [tag for tag, d in distances.items() if d == min(distances.values())]
    if len({canonical(tag) for tag in best}) > 1:
        choices = f"{', '.join(best[:-1])} and {best[-1]}"
        raise AmbiguousError(
            f"{'both' if len(best) == 2 else 'all of'} {choices} could be {language}; "
            "name the one that you want in the config's src or trg"
        )
    return next(iter(best), None)


def relatives(language: str, tags: Iterable[str]) -> list[str]:
    """Returns this language's tags in any script or country, and its macrolanguage or members."""

    def family(tag: str) -> tuple[str, str | None]:
        code = tag.partition("_")[0]
        return code, MACROLANGUAGES.get(code)

    ours, our_macrolanguage = family(language)
    families = {tag: family(other) for tag in tags if (other := canonical(tag))}
    return [
        tag
        for tag, (theirs, their_macrolanguage) in families.items()
        if theirs in (ours, our_macrolanguage) or their_macrolanguage == ours
    ]


def spellings(language: str) -> list[str]:
    """Returns the tags under which others may keep this language, the likeliest first."""
    parsed = langcodes.Language.get(language)
    full = parsed.maximize()
    tags = [str(parsed), f"{full.language}-{full.territory}", f"{full.language}-{full.script}"]
    members = [code for code, macro in _MACROLANGUAGES.items() if macro == language]
    tags += [str(full.language), *members]
    tags += (["tl"] if language == "fil" else []) + [_MACROLANGUAGES.get(language, language)]
    tags += [str(parsed.prefer_macrolanguage().language)]
    # Each of them with its usual country too, as in Mozilla's `nb-NO`.
    tags += [f"{tag}-{full.territory}" for tag in tags if "-" not in tag]
    return [
        tag for tag in dict.fromkeys(tags) if "_" not in tag and distance(language, tag) is not None
    ]
