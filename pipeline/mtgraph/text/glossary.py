"""Finds a glossary's terms in a source, and tells whether a translation has them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mtgraph.text import inflection, messages, protected
from mtgraph.text.normalize import normalize_line
from mtgraph.text.words import WORD_OR_SIGN

_CAPITALISES_NOUNS = ("de", "lb")
_HYPHENS = "-\N{HYPHEN}\N{NON-BREAKING HYPHEN}"
# A word beside these belongs to a name such as user.name, #topic, KEY=value or a/b/c.
_CODE_BEFORE = re.compile(r"(?:\w[.=]|::|[#@\\]|(?<!\w)[/.]|/\w+/)\Z")
_CODE_AFTER = re.compile(r"\.[a-z]|=\w|::|\\|/\w+[/.]\w")
_CONTEXT = 40  # characters before a word that are searched for such a name
_MASK = re.compile("[\U000f0000-\U0010ffff]")  # what stands in for placeholders
_HOLE = "\N{OBJECT REPLACEMENT CHARACTER}"

_Key = tuple[str, ...]  # the lower-case words of a term


class Term(NamedTuple):
    """A stretch of a source that the glossary has."""

    start: int
    end: int
    translation: str  # the preferred one, with the capitals that it needs here
    text: str
    accepted: tuple[str, ...]  # all of its translations, as the glossary has them
    is_kept: bool  # whether it is not to be translated


class Glossary:
    """It is held in RAM. A term's first translation is preferred, and the others are accepted."""

    def __init__(self, src: str, trg: str, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self.src, self.trg = src, trg
        self._entries: dict[_Key, list[tuple[str, str]]] = {}
        self._beginnings: set[_Key] = set()  # of terms of several words
        for term, translation in pairs:
            self.add(term, translation)

    def add(self, term: str, translation: str) -> bool:
        """Return whether the pair is of use: the term has a letter, and it has a translation."""
        term, translation = normalize_line(term), normalize_line(translation)
        if not (translation and any(map(str.isalpha, term))) or _MASK.search(term + translation):
            return False
        key = _key(term)
        self._entries.setdefault(key, []).append((term, translation))
        self._beginnings.update(key[:length] for length in range(1, len(key)))
        return True

    def pairs(self) -> Iterator[tuple[str, str]]:
        return (pair for own in self._entries.values() for pair in own)

    def find(self, masked: str) -> list[Term]:
        """Return the terms of a text whose placeholders and code are masked, in order.

        Of terms that overlap, the one with the most words is taken, and then the earlier one.
        """
        words = _words(masked)
        candidates = [
            (-length, index, term)
            for index in range(len(words))
            for length, term in self._starting_at(index, words, masked)
        ]
        taken, found = set[int](), []
        for negative_length, index, term in sorted(candidates, key=lambda each: each[:2]):
            if taken.isdisjoint(own := range(index, index - negative_length)):
                taken.update(own)
                found.append(term)
        return sorted(found)

    def find_in_message(self, text: str) -> list[Term]:
        """Return the terms of a raw text, outside its placeholders, code and addresses."""
        return self.find(_with_holes(normalize_line(text)))

    def lost(self, terms: Sequence[Term], masked: str) -> list[Term]:
        """Return the terms that a translation has in no form."""
        words = _key(masked) if terms else ()
        return [
            term
            for term in terms
            if not any(self._has(masked, words, each, term.is_kept) for each in term.accepted)
        ]

    def count_lost(self, source: str, translation: str) -> tuple[int, int]:
        """Return how many terms of a raw source its translation lacks, and how many it has."""
        if not (terms := self.find_in_message(source)):
            return 0, 0
        text = normalize_line(translation)
        # A term's translation may itself look like code, as "Node.js" does.
        lost = self.lost(terms, _with_holes(text))
        is_code = (t.translation in text and _HOLE in _with_holes(t.translation) for t in lost)
        return len(lost) - sum(is_code), len(terms)

    def _starting_at(
        self, index: int, words: list[re.Match[str]], text: str
    ) -> Iterator[tuple[int, Term]]:
        """Yield each term with its number of words. An exact form comes before an inflected one."""
        keys: list[_Key] = [()]
        for last in range(index, len(words)):
            forms = inflection.base_forms(_folded(words[last][0]), self.src)
            keys = [(*key, form) for key in keys for form in forms]
            for key in filter(self._entries.__contains__, keys):
                if term := self._term(key, text, words[index].start(), words[last].end()):
                    yield len(key), term
            if not (keys := [key for key in keys if key in self._beginnings]):
                return

    def _term(self, key: _Key, text: str, start: int, end: int) -> Term | None:
        if _CODE_BEFORE.search(text, max(0, start - _CONTEXT), start) or _CODE_AFTER.match(
            text, end
        ):
            return None
        written = text[start:end]
        if not (entries := [e for e in self._entries[key] if self._fits_case(written, *e)]):
            return None
        # Beside "apple", an entry "Apple" is the one that is meant by the capital.
        term, translation = next((e for e in entries if e[0][0] == written[0]), entries[0])
        accepted = tuple(dict.fromkeys(theirs for _, theirs in entries))
        if term == translation:
            return Term(start, end, written, written, (*accepted, written), True)
        is_first = not any(map(str.isalnum, text[:start]))
        return Term(
            start, end, self._cased(translation, term, written, is_first), written, accepted, False
        )

    def _fits_case(self, written: str, term: str, translation: str) -> bool:
        """Capitals count in an abbreviation, a name and a German noun, but not otherwise."""
        if term == term.lower() or written.isupper():
            return True
        words = list(zip(_words(term), _words(written), strict=False))
        is_strict = term == translation or self.src.partition("_")[0] in _CAPITALISES_NOUNS
        return all(
            theirs[0][at : at + 1].isupper()
            for ours, theirs in words
            for at, letter in enumerate(ours[0])
            if letter.isupper() and (is_strict or not _is_plain(ours[0]))
        )

    def _cased(self, translation: str, term: str, written: str, is_first: bool) -> str:
        if written.isupper() and not term.isupper() and len(written) > 1:
            return translation.upper()
        if not _is_plain(translation.partition(" ")[0]):
            return translation
        if is_first and written[0].isupper():
            return translation[0].upper() + translation[1:]
        has_nouns = self.trg.partition("_")[0] in _CAPITALISES_NOUNS
        if term[0].isupper() and written[0].islower() and not has_nouns:
            return translation[0].lower() + translation[1:]
        return translation

    def _has(self, text: str, words: _Key, translation: str, is_kept: bool) -> bool:
        if is_kept and translation != translation.lower() and translation not in text:
            return False
        *others, last = _key(translation) or (translation,)
        return any(
            inflection.shows(words[end], last, self.trg)
            and all(map(self._are_alike, words[end - len(others) : end], others))
            for end in range(len(others), len(words))
        )

    def _are_alike(self, word: str, listed: str) -> bool:
        """A word before a term's last, such as an adjective, may be listed with an ending."""
        stems = inflection.base_forms(listed, self.trg)
        return any(inflection.shows(word, stem, self.trg) for stem in stems)


def _words(text: str) -> list[re.Match[str]]:
    """A hyphen counts as a space, so "log-in" is "log in"."""
    return [word for word in WORD_OR_SIGN.finditer(text) if word[0] not in _HYPHENS]


def _key(text: str) -> _Key:
    return tuple(_folded(word[0]) for word in _words(text))


def _folded(word: str) -> str:
    """Turkish has a dotted and a dotless i in both cases, which are taken as one."""
    return "'" if word == "’" else word.replace("İ", "i").replace("ı", "i").casefold()


def _is_plain(word: str) -> bool:
    """Tell whether only the first letter may be a capital, unlike in "IT" and "iPhone"."""
    return word[1:] == word[1:].lower()


def _with_holes(text: str) -> str:
    for part in reversed(protected.find(messages.read(text))):
        text = text[: part.start] + _HOLE + text[part.end :]
    return text
