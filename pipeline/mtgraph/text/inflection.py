"""Tells by its ending whether a word is a form of another. No dictionary is needed.

Irregular forms, such as "mice", are not recognised. A glossary lists them as terms of their own.
"""

import functools
import unicodedata
from typing import NamedTuple


class _Endings(NamedTuple):
    dropped: frozenset[str]  # what a base form may lose
    added: frozenset[str]  # and what may then be put on


def _endings(dropped: str, added: str) -> _Endings:
    return _Endings(frozenset(["", *dropped.split()]), frozenset(["", *added.split()]))


_SCANDINAVIAN = _endings("e a", "s e a n t r en et er ar or na ne ene erne arna orna erna ens ets")
_EAST_SLAVIC = _endings(
    "а я о е ь й ый ий ой ок ец",
    "а я у ю е о ы и і ї й ь ом ем ой ей ою ею ов ев ів ам ям ах ях ами ями ая яя ое ее ую ые ие "
    "ым им ых их ого его ому ему ыми ими ові ка ку ке ки ком ков ца цу це цы",
)
_WEST_SLAVIC = _endings(
    "a o e y i ý í ek ec",
    "a u e o y i ě ę ą ů á é í ý em om ou ów ov ům ám ách ach ech ích ych ich ami ie ia iu owi ovi "
    "ové ego ej emu ym im ymi ého ému ým ých ými ka ku ki ky kem kiem ků ków ce ci",
)
_SOUTH_SLAVIC = _endings("a o e i", "a e i o u om em ov ama ima ah ih im og oj ega emu ovi ova")
_ENDINGS = {
    "de": _endings("e en um us o a", "e en er es em n s ns ern nen se sen ses t st et te ten"),
    "nl": _endings("e en", "e en s n t de te den ten eren"),
    "fr": _endings("e l er ir f", "s x e es ux le les ne nes ve ves ent ez ons é ée és ées"),
    "es": _endings("o a e z ar er ir", "s es a as os o an en ces ado ada ados adas ido ida"),
    "pt": _endings("o a l m ão ar er ir", "s es a as os o is ns ões ães am em ado ada ido ida"),
    "it": _endings("o a e io are ere ire", "o a e i he hi ano ono ato ata ati ate"),
    **dict.fromkeys(["sv", "da", "nb", "nn", "no"], _SCANDINAVIAN),
    **dict.fromkeys(["ru", "uk", "be"], _EAST_SLAVIC),
    **dict.fromkeys(["pl", "cs", "sk"], _WEST_SLAVIC),
    **dict.fromkeys(["hr", "bs", "sl"], _SOUTH_SLAVIC),
}
_ENGLISH_PLURALS = [("", "s"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), ("man", "men")]
_ENGLISH_PLURALS += [(end, f"{end}es") for end in ("s", "x", "z", "ch", "sh", "o")]
_ENGLISH_VERBS = [("", "ed"), ("e", "ed"), ("y", "ied"), ("", "ing"), ("e", "ing")]
_COMPOUNDING = {"af", "da", "de", "et", "fi", "hu", "is", "lb", "nb", "nl", "nn", "no", "sv"}
_SHORTEST_STEM = 3
_SHORTEST_PART = 4  # of a compound
# In a language whose endings are not listed, any few letters count as one.
_SHORTEST_UNLISTED, _LONGEST_IN_SOURCE, _LONGEST_IN_TRANSLATION = 4, 3, 6


@functools.lru_cache(maxsize=100_000)
def base_forms(word: str, language: str) -> tuple[str, ...]:
    """Return all that a lower-case word may be a form of, and first the word itself."""
    language, found = language.partition("_")[0], [word]
    if language == "en":
        found += _with_other_ending(word, _ENGLISH_PLURALS)
    elif endings := _ENDINGS.get(language):
        for cut in range(len(word), _SHORTEST_STEM - 1, -1):
            if word[cut:] in endings.added - {""}:
                found += sorted(word[:cut] + ending for ending in endings.dropped)
    else:
        shortest = max(_SHORTEST_UNLISTED, len(word) - _LONGEST_IN_SOURCE)
        found += [word[:cut] for cut in range(len(word) - 1, shortest - 1, -1)]
    return tuple(dict.fromkeys(found))


def shows(word: str, base: str, language: str) -> bool:
    """Tell whether a lower-case word of a translation is a form of `base`, or a compound of one.

    This is more lenient than `base_forms`, because here the word is expected.
    """
    if word == base:
        return True
    if not base.isalpha() or _plain(base)[:_SHORTEST_STEM] not in _plain(word):
        return False
    language = language.partition("_")[0]
    if language not in _COMPOUNDING or len(base) < _SHORTEST_PART:
        return _is_form(word, base, language)
    starts = [0, *range(_SHORTEST_STEM, len(word) - _SHORTEST_STEM)]
    is_first_part = word.startswith(base) and len(word) >= len(base) + _SHORTEST_PART
    return is_first_part or any(_is_form(word[start:], base, language) for start in starts)


def _is_form(word: str, base: str, language: str) -> bool:
    if language == "en":
        return base in _with_other_ending(word, _ENGLISH_PLURALS + _ENGLISH_VERBS)
    if language in _ENDINGS:  # An ending may bring an accent or an umlaut, or take one away.
        return word == base or _plain(base) in map(_plain, base_forms(word, language))
    stem = _plain(base[: max(_SHORTEST_UNLISTED, len(base) - 2)])
    return _plain(word).startswith(stem) and len(word) <= len(base) + _LONGEST_IN_TRANSLATION


def _with_other_ending(word: str, changes: list[tuple[str, str]]) -> list[str]:
    found = (word.removesuffix(added) + own for own, added in changes if word.endswith(added))
    return [base for base in found if len(base) >= _SHORTEST_STEM]


@functools.lru_cache(maxsize=100_000)
def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFD", word)
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
