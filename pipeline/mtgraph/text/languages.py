"""One spelling for each language, however it was written."""

import functools
import re
from collections.abc import Iterable

import langcodes
from langcodes.data_dicts import LIKELY_SUBTAGS, MACROLANGUAGES

_ALIASES = {"cmn": "zh"}  # corpora label Mandarin both ways
# Beyond the macrolanguages that CLDR lets one of their members stand for.
_MACROLANGUAGES = {"nb": "no", "pbt": "ps"}
# The members that FLORES-101 offered as Fula and Quechua. They serve as no other member.
_STAND_INS = {"fuv": "ff", "quy": "qu"}
# Text labelled with one of these codes is in either script, unless the label names one.
WITH_TWO_SCRIPTS = {"sr"}
_SAME_SCRIPTS = {"Hang": "Kore"}  # Korean is Hangul, with Han characters or without
# The names that Windows and older translation tools have for the two scripts of Chinese.
_LEGACY_TAGS = {"zh-chs": "zh-Hans", "zh-cht": "zh-Hant"}
# A POSIX locale, as in `sr_RS.UTF-8@latin`, and the script and variant that its modifier means.
_LOCALE = re.compile(
    r"(?P<language>[a-z]{2,3})(?P<territory>[_-][A-Z]{2})?"
    r"(?:\.(?i:utf-?8|iso-?8859-?\d+))?(?:@(?P<modifier>\w+))?"
)
_MODIFIERS = {
    "": ("", ""),
    "arabic": ("Arab", ""),
    "cyrillic": ("Cyrl", ""),
    "cyrl": ("Cyrl", ""),
    "devanagari": ("Deva", ""),
    "euro": ("", ""),
    "hebrew": ("Hebr", ""),
    "ije": ("", "ijekavsk"),
    "ijekavian": ("", "ijekavsk"),
    "ijekavianlatin": ("Latn", "ijekavsk"),
    "iqtelif": ("Latn", ""),
    "latin": ("Latn", ""),
    "latn": ("Latn", ""),
    "roman": ("Latn", ""),
    "shaw": ("Shaw", ""),
    "tarask": ("", "tarask"),
    "valencia": ("", "valencia"),
}


class AmbiguousError(Exception):
    pass


@functools.cache
def canonical(tag: str) -> str | None:
    """Returns a code such as `de`, `zh_hant` or `ca_valencia`, or None if this is no language.

    It takes language tags, and gettext's locales such as `sr@latin`.
    """
    tag = _as_language_tag(tag)
    if not langcodes.tag_is_valid(tag):
        return None
    parsed = langcodes.Language.get(tag)
    if parsed.language is None or parsed.extensions or parsed.private:
        return None
    language = _ALIASES.get(parsed.language, parsed.language)
    script, territory = parsed.maximize().script, parsed.territory
    if script == langcodes.Language.get(language).maximize().script:
        script = None
    if language == "zh":  # zh_TW and zh_CN are how many tools spell the two scripts
        territory = None
    return "_".join(filter(None, [language, script, territory, *(parsed.variants or [])])).lower()


def _as_language_tag(name: str) -> str:
    locale = _LOCALE.fullmatch(name)
    if locale and (meaning := _MODIFIERS.get((locale["modifier"] or "").lower())):
        territory = (locale["territory"] or "")[1:]
        return "-".join(filter(None, [locale["language"], meaning[0], territory, meaning[1]]))
    return _LEGACY_TAGS.get(name.lower().replace("_", "-"), name)


@functools.lru_cache(maxsize=1024)
def of_label(label: str) -> str | None:
    """Returns the language that a file's own label means, or None if it means none.

    Tools add parts that no standard has, as in `de_formal`, `en@quot` and `es-ES_tradnl`. Those are
    left out.
    """
    label = label.strip()[:100]
    ends = [len(label), *reversed([mark.start() for mark in re.finditer("[-_@.]", label)])]
    return next(filter(None, (canonical(label[:end]) for end in ends)), None)


def narrows_to_one_script(tag: str) -> bool:
    """Tells whether a tag names a script that its canonical code leaves open, like `sr-Cyrl`."""
    if canonical(tag) not in WITH_TWO_SCRIPTS:
        return False
    return langcodes.Language.get(_as_language_tag(tag)).script is not None


def script(language: str) -> str | None:
    """Returns the ISO 15924 code of the language's usual script, if it is known."""
    parsed = langcodes.Language.get(language)
    if parsed.script is None and parsed.language not in LIKELY_SUBTAGS:
        return None
    return parsed.maximize().script


@functools.cache
def distance(language: str, tag: str) -> int | None:
    """Rates how well text labelled `tag` serves as `language`: 0 is best, and None is not at all.

    `en-US` serves as `en`, and `pt` as `pt_br`. But `pt-PT` does not serve as `pt_br`. A
    variant, as in `ca-valencia`, is treated like a country.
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
    if ours.territory and theirs.territory and ours.territory != theirs.territory:
        return None
    if ours.variants != theirs.variants:
        return None if ours.variants and theirs.variants else 3
    if ours.territory == theirs.territory:
        return 1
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


@functools.lru_cache(maxsize=1024)  # Nearly all entries of a file have the same languages.
def choose_each(wanted: tuple[str, ...], tags: tuple[str, ...]) -> tuple[str | None, ...]:
    """Return the tag that `choose` takes for each of the wanted languages."""
    return tuple(choose(language, tags) for language in wanted)
