"""Term bases in TBX 2 and TBX 3, with any number of languages.

An entry gives a pair for each of its source terms and each usable target term, the preferred first.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from mtgraph.corpus import places
from mtgraph.corpus.formats import xml_units
from mtgraph.corpus.formats.base import OtherLanguagesError, Source
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError
from mtgraph.text import languages

_ENTRIES, _LANGUAGES = ["termEntry", "conceptEntry"], ("langSet", "langSec")
_TERMS = ("tig", "ntig", "termSec")
# As a `type` of a note, or in TBX 3's other style as the name of an element.
_STATUSES = {"administrativestatus", "normativeauthorization", "usagestatus", "status"}
_PREFERRED, _ADMITTED, _FORBIDDEN = range(3)
_IS_PREFERRED = re.compile("preferred|standardized")
_IS_FORBIDDEN = re.compile("deprecated|superseded|forbidden|obsolete|notrecommended|rejected")
_MOST_TERMS = 100  # of one language in an entry, since each is paired with each of the other


def read(source: Source) -> Iterator[Pair]:
    wanted, stats = (source.languages.src, source.languages.trg), source.stats
    seen: set[str] = set()
    has_both_languages = False
    entries = xml_units.units(source.path, source.reading.encoding, _ENTRIES, stats.skipped)
    for line, entry, inherited in entries:
        where, terms = f"{source.path}:{line}", _terms(entry, inherited.get("xml:lang", ""))
        seen.update(terms)
        try:
            src, trg = languages.choose_each(wanted, tuple(terms))
        except languages.AmbiguousError as error:
            raise DataError(f"{where}: {error}") from None
        if not src or not trg or src == trg:
            stats.skip("one-side-missing", where)
            continue
        has_both_languages = True
        if max(len(terms[src]), len(terms[trg])) > _MOST_TERMS:
            stats.skip("too-many-terms", where)
        elif usable := [text for status, text in terms[trg] if status != _FORBIDDEN]:
            # A text may use a deprecated term all the same, and it then gets the right translation.
            yield from (places.at(line, (ours, t)) for _, ours in terms[src] for t in usable)
        else:
            stats.skip("forbidden", where)
    if not has_both_languages:
        found = f"its languages are {', '.join(sorted(seen))}" if seen else "it has no terms"
        raise OtherLanguagesError(
            f"{source.path} has no pair of {wanted[0]} and {wanted[1]}; {found}"
        )


def _terms(entry: Element, default_language: str) -> dict[str, list[tuple[int, str]]]:
    """Return each language's terms with their statuses, the best first."""
    found: dict[str, list[tuple[int, str]]] = {}
    for section in (child for child in entry if child.tag in _LANGUAGES):
        tag = section.get("xml:lang") or section.get("lang") or default_language
        for group in (child for child in section if child.tag in _TERMS):
            term = next(group.iter("term"), Element("term"))
            if text := " ".join("".join(term.itertext()).split()):
                found.setdefault(tag, []).append((_status(group), text))
    return {tag: sorted(own, key=lambda term: term[0]) for tag, own in found.items()}


def _status(group: Element) -> int:
    notes = (note for note in group.iter() if _letters(note.get("type") or note.tag) in _STATUSES)
    stated = " ".join(_letters(note.text or "") for note in notes)
    if _IS_FORBIDDEN.search(stated):
        return _FORBIDDEN
    return _PREFERRED if _IS_PREFERRED.search(stated) else _ADMITTED


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()
