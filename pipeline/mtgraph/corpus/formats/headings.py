"""Finds the source's and the target's column among a table's headings or a record's keys."""

import contextlib
import functools
import re
from collections.abc import Sequence

import langcodes

from mtgraph.config.settings.base import LanguagePair
from mtgraph.text import languages

_ROLES = (
    {"source", "src", "original", "msgid", "input"},
    {"target", "trg", "tgt", "translation", "translated", "msgstr", "reference", "output"},
)
_FILLERS = {"text", "texts", "sentence", "sentences", "segment", "string", "lang", "language"}
_FILLERS |= {"term", "terms"}
_LONGEST = 40
_BY_NAME, _BY_ROLE = 4, 5  # after every `languages.distance`


class HeadingError(Exception):
    """The headings leave it open which columns are to be read."""


class OtherHeadingsError(HeadingError):
    """The headings name languages, but not the config's two."""


def find(headings: Sequence[str], pair: LanguagePair) -> tuple[int, int] | None:
    """Returns the source's and the target's position, or None if these are no headings."""
    found = [_best(headings, pair, side) for side in (0, 1)]
    src, trg = found
    if src is not None and trg is not None and src != trg:
        return src, trg
    others = [heading for heading in headings if _names_a_language(heading)]
    if found == [None, None]:  # then "it", "es" is more likely a pair than two codes
        others = [heading for heading in others if len(heading) > 3]
    if len({heading.casefold() for heading in others}) >= 2:
        raise OtherHeadingsError(
            f"the columns are {', '.join(others)}, not {pair.src} and {pair.trg}"
        )
    return None


def of_text(
    headings: Sequence[str], pair: LanguagePair, language: str | None
) -> tuple[int, int] | None:
    """If only this language is wanted, return twice the position of "text" or of its name."""
    if not language:
        return None
    side = int(language != pair.src)
    found = [
        index
        for index, heading in enumerate(headings)
        if heading.strip().casefold() == "text"
        or _rank(heading, pair, side) not in (None, _BY_ROLE)
    ]
    return (found[0], found[0]) if len(found) == 1 else None


def named(headings: Sequence[str], columns: Sequence[int | str]) -> tuple[int, int] | None:
    """Returns the positions that the config's `columns` stand for, if they are all there."""
    plain = [heading.strip().casefold() for heading in headings]
    wanted = [c if isinstance(c, int) else c.strip().casefold() for c in columns]
    if not all(c <= len(plain) if isinstance(c, int) else c in plain for c in wanted):
        return None
    src, trg = (c - 1 if isinstance(c, int) else plain.index(c) for c in wanted)
    return src, trg


def are_headings(cells: Sequence[str], pair: LanguagePair) -> bool:
    for side in (0, 1):
        if all(_rank(cell, pair, side) == _BY_NAME for cell in cells):
            return False  # "German", "Deutsch" is a translation.
    return all(
        _names_a_language(cell) or any(_rank(cell, pair, side) is not None for side in (0, 1))
        for cell in cells
    )


def is_label(cell: str, pair: LanguagePair) -> bool:
    """Tell whether a cell is the name or the code of a language, as `deu_Latn` is."""
    if len(cell) > _LONGEST:
        return False
    is_code = re.fullmatch(r"[a-z]{3}[_-][A-Z][a-z]{3}", cell) and languages.canonical(cell)
    ranks = (_rank(cell, pair, side) for side in (0, 1))
    return bool(is_code) or any(r not in (None, _BY_ROLE) for r in ranks) or _names_a_language(cell)


def is_about_language(heading: str) -> bool:
    return bool(re.search("lang|locale", heading, re.IGNORECASE))


@functools.lru_cache(maxsize=1024)
def side_of_source(first: str, second: str, src: str, trg: str) -> int | None:
    """Return which of two labels is the source language, if the other is the target language."""
    pair = LanguagePair(src, trg)
    fits = {}
    for side, labels in enumerate([(first, second), (second, first)]):
        ranks = [_rank(label, pair, index) for index, label in enumerate(labels)]
        if None not in ranks and _BY_ROLE not in ranks:
            fits[side] = sum(filter(None, ranks))
    return min(fits, key=fits.__getitem__, default=None)


def _best(headings: Sequence[str], pair: LanguagePair, side: int) -> int | None:
    ranks = {i: r for i, h in enumerate(headings) if (r := _rank(h, pair, side)) is not None}
    best = [index for index, rank in ranks.items() if rank == min(ranks.values())]
    if len(best) > 1 and len(headings) > 2:
        first, second = (headings[index] for index in best[:2])
        raise HeadingError(
            f'both "{first}" and "{second}" could be the {(pair.src, pair.trg)[side]} text'
        )
    return best[0] if best else None


def _rank(heading: str, pair: LanguagePair, side: int) -> int | None:
    if len(heading) > _LONGEST:
        return None
    language, words = (pair.src, pair.trg)[side], _words(heading)
    if not words:
        return _BY_ROLE if _ROLES[side] & set(re.findall(r"[^\W_]+", heading.casefold())) else None
    if (distance := languages.distance(language, "-".join(words))) is not None:
        return distance
    for length in range(len(words), 0, -1):
        if " ".join(words[:length]) in _names(language, pair.src, pair.trg):
            return _qualified(language, words[length:]) if words[length:] else _BY_NAME
    return None


def _qualified(language: str, words: list[str]) -> int | None:
    """Reads what follows the name in "German (de-DE)", "English (US)" and "French (Canada)"."""
    base, tag = language.partition("_")[0], "-".join(words)
    tags = [tag, f"{base}-{tag}"] if len(words[0]) <= 3 else []
    with contextlib.suppress(LookupError):
        tags.append(f"{base}-{langcodes.find_name('territory', ' '.join(words)).territory}")
    return next((d for tag in tags if (d := languages.distance(language, tag)) is not None), None)


def _words(heading: str) -> list[str]:
    """Returns a heading's words, without those that say only what kind of column it is."""
    ignored = _FILLERS.union(*_ROLES)
    return [
        word
        for word in re.split(r"[\s_.:,/()\[\]-]+", heading.casefold())
        if word and word not in ignored
    ]


@functools.cache
def _names(language: str, src: str, trg: str) -> set[str]:
    """Names languages in English, and in both languages of the pair."""
    parsed = langcodes.Language.get(language)
    names = {
        name
        for spoken in ("en", src, trg)
        for name in (parsed.display_name(spoken), parsed.language_name(spoken))
    }
    return {" ".join(_words(name)) for name in names}


def _names_a_language(heading: str) -> bool:
    words = _words(heading) if len(heading) <= _LONGEST else []
    if not words or len(words) > 2:
        return False
    name = heading.strip()
    is_like_a_code = name[:2].islower() or re.search(r"\(\w\w\b", name)  # as in "Term (FR)"
    if len(words[0]) == 2 and is_like_a_code and languages.canonical("-".join(words)):
        return True
    try:
        return langcodes.find(name, "en").display_name().casefold() == name.casefold()
    except LookupError:
        return False
