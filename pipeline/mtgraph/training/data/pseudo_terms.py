"""Annotates training pairs with terms, so that a model learns to follow those of any glossary.

The terms are drawn from the pairs' own word alignments, and the source gets a base form of the
translation (Bergmanis and Pinnis, 2021). Many are swapped for rare or made-up words, as new terms
are. The user's glossary plays no part, so editing it trains nothing again.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Pair
from mtgraph.models.tokenizers.slots import SLOT, SLOTS, Replacement, replaced
from mtgraph.models.tokenizers.term_markers import FREE_SLOTS, annotated, answer
from mtgraph.text.sentences import has_word_spaces
from mtgraph.text.words import WORD, WORD_OR_SIGN
from mtgraph.training.alignment import builtin, symmetrization
from mtgraph.training.data.alignments import UNALIGNED
from mtgraph.training.data.tokens import Segments

_ANNOTATED_SHARE = 0.07  # of the pairs
_TERMS_IN_A_PAIR = {1: 0.65, 2: 0.23, 3: 0.12}
_PHRASE_SHARE = 0.15  # of the terms, that take in the next word if its translation is adjacent too
# What becomes of a term: it stays, gets a made-up translation, is made up on both sides, is a name
# that is not translated, or is a slot, as when a model is asked again for a term that it lost.
_KINDS = {"real": 0.45, "new-translation": 0.25, "new": 0.15, "name": 0.07, "slot": 0.08}
_SHORTEST_FORM_SHARE = 0.9  # Otherwise any form of the word stands in for the base form.
_TWO_WORDS_SHARE = 0.1  # of what is made up
_FUNCTION_WORDS = 12  # The commonest source words, which are no terms.
_RARE_COUNT = 10  # A word that is not seen more often has to be learned, and so is never a term.
_SHORTEST_WORD, _LONGEST_ENDING = 3, 3
_LONGEST_ALIGNED = 1000  # characters
_BLOCK_CHARACTERS = 8_000_000  # The aligner learns from each block alone, in about 1 GB.

T = TypeVar("T")
_Span = tuple[int, int]


class _Link(NamedTuple):
    """The characters of a source word, and those of its translation."""

    source: _Span
    target: _Span


def with_terms(languages: LanguagePair, pairs: Iterable[Pair], seed: int) -> Iterator[Pair]:
    """Yield every pair in its order, and some of them annotated."""
    generator = random.Random(seed)
    for block in _blocks(pairs):
        links = _links(block)
        annotator = _Annotator(block, links, languages, generator)
        for pair, own in zip(block, links, strict=True):
            is_chosen = (
                generator.random() < _ANNOTATED_SHARE and SLOTS[len(FREE_SLOTS)] not in pair[0]
            )
            yield annotator.annotated(pair, own) if is_chosen else pair


def _blocks(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    block, size = [], 0
    for pair in pairs:
        block.append(pair)
        if (size := size + len(pair[0]) + len(pair[1])) >= _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    if block:
        yield block


def _links(block: list[Pair]) -> list[list[_Link]]:
    """Return for each pair the least stretches that translate each other, in source order."""
    numbers: dict[str, int] = {}
    sides, spans = [], []
    for side in (0, 1):
        ids, lengths, own_spans = [], [], []
        for pair in block:
            is_short = max(map(len, pair)) <= _LONGEST_ALIGNED
            words = list(WORD_OR_SIGN.finditer(pair[side])) if is_short else []
            ids += [numbers.setdefault(word[0].lower(), len(numbers) + 1) for word in words]
            lengths.append(len(words))
            own_spans += [at for word in words for at in word.span()]
        sides.append(Segments(np.array(ids, np.int32), np.array(lengths, np.int64)))
        spans.append(np.array(own_spans, np.int32).reshape(-1, 2))
    first, last = symmetrization.source_spans(builtin.align(sides[0], sides[1]), *sides)
    linked = np.flatnonzero(first != UNALIGNED)
    rows = sides[1].spread(np.arange(len(block)))[linked]
    bounds = spans[0][first[linked], 0], spans[0][last[linked], 1], *spans[1][linked].T
    found: list[list[_Link]] = [[] for _ in block]
    before = UNALIGNED
    for word, row, *at in zip(*(each.tolist() for each in (linked, rows, *bounds)), strict=True):
        own, link = found[row], _Link((at[0], at[1]), (at[2], at[3]))
        if own and word == before + 1 and own[-1].source == link.source:
            link = link._replace(target=(own.pop().target[0], link.target[1]))
        own.append(link)
        before = word
    return [_without_overlaps(sorted(own)) for own in found]


def _without_overlaps(links: list[_Link]) -> list[_Link]:
    """Leave out source words whose translation is in several places."""
    return [
        link
        for index, link in enumerate(links)
        if all(other.source[1] <= link.source[0] for other in links[max(0, index - 2) : index])
        and all(other.source[0] >= link.source[1] for other in links[index + 1 : index + 2])
    ]


class _Annotator:
    """Knows the words of one block: how common they are, and which are forms of each other."""

    def __init__(
        self,
        block: list[Pair],
        links: list[list[_Link]],
        languages: LanguagePair,
        generator: random.Random,
    ) -> None:
        self._languages = languages
        self._random = generator
        self._is_spaced = [has_word_spaces(each) for each in (languages.src, languages.trg)]
        self._counts = Counter[str]()
        self._translations: dict[str, Counter[str]] = defaultdict(Counter)  # by the source's start
        words: tuple[set[str], set[str]] = set(), set()
        for pair, own in zip(block, links, strict=True):
            for source, target in (_texts(pair, link) for link in own):
                self._counts[source.lower()] += 1
                self._translations[_start(source)][target] += 1
                words[0].add(source)
                words[1].add(target)
        self._words = [sorted(filter(_is_term, own)) for own in words]
        self._function_words = {word for word, _ in self._counts.most_common(_FUNCTION_WORDS)}
        self._forms: dict[Pair, list[str]] = {}

    def annotated(self, pair: Pair, links: list[_Link]) -> Pair:
        source, position, in_target = "", 0, []
        terms: list[Replacement] = []
        has_slot = bool(SLOT.search(pair[0]))
        for link in self._chosen(pair, links):
            word, translation = _texts(pair, link)
            source += pair[0][position : link.source[0]]
            position, kind = link.source[1], self._draw(_KINDS)
            if kind == "slot" and not has_slot:
                word = translation = SLOTS[0]
                has_slot = True
            else:
                word, base, dropped, ending = self._term(kind, word, translation)
                translation = answer(len(terms), dropped, ending)
                terms.append((len(source), len(source) + len(word), base))
            source += word
            in_target.append((*link.target, translation))
        source = annotated(source + pair[0][position:], terms, self._languages)
        return source, replaced(pair[1], sorted(in_target))

    def _chosen(self, pair: Pair, links: list[_Link]) -> list[_Link]:
        """Draw terms. Common words are damped, but not so much that rare ones go unlearned."""
        weights = [self._weight(*_texts(pair, link)) for link in links]
        chosen = []
        for _ in range(self._draw(_TERMS_IN_A_PAIR)):
            if not any(weights):
                break
            [index] = self._random.choices(range(len(links)), weights)
            link, weights[index] = links[index], 0
            wants_phrase = self._random.random() < _PHRASE_SHARE or not self._is_spaced[0]
            has_next = any(weights[index + 1 : index + 2])
            if wants_phrase and has_next and (joined := _joined(pair, link, links[index + 1])):
                link, weights[index + 1] = joined, 0
            chosen.append(link)
        return sorted(chosen)

    def _weight(self, source: str, target: str) -> float:
        count = self._counts[source.lower()]
        for text, is_spaced in zip((source, target), self._is_spaced, strict=True):
            if (is_spaced and len(text) < _SHORTEST_WORD) or not _is_term(text):
                return 0.0
        if count <= _RARE_COUNT or source.lower() in self._function_words:
            return 0.0
        return float(count**-0.1)

    def _term(self, kind: str, word: str, translation: str) -> tuple[str, str, int, str]:
        """Return the source's word, the given form, the letters it drops, and its ending."""
        if kind == "name":
            name = self._made_up(0, "A")
            return name, name, 0, ""
        base = self._base_form(word, translation)
        stem = _shared_letters(translation, base)
        dropped, ending = base[stem:], translation[stem:]
        if kind in ("new", "new-translation"):
            base = self._made_up(1, translation) + dropped
        return self._made_up(0, word) if kind == "new" else word, base, len(dropped), ending

    def _base_form(self, word: str, translation: str) -> str:
        """Choose among the translations of like words that differ only in their endings."""
        key = _start(word), translation
        if key not in self._forms:
            seen = self._translations[key[0]]
            forms = (f for f, count in seen.items() if count > 1 and _is_like(f, translation))
            self._forms[key] = sorted({translation, *forms}, key=lambda form: (len(form), form))
        if self._random.random() < _SHORTEST_FORM_SHARE:
            return self._forms[key][0]
        return self._random.choice(self._forms[key])

    def _made_up(self, side: int, like: str) -> str:
        """Return any word of a language, or the halves of two, with the capital of `like`."""
        words = []
        for _ in range(1 + (self._random.random() < _TWO_WORDS_SHARE or not self._is_spaced[side])):
            word, other = self._random.choices(self._words[side] or [like], k=2)
            if self._random.random() < 0.5:
                word = word[: len(word) // 2 + 1] + other[len(other) // 2 :]
            words.append(word.capitalize() if like[0].isupper() else word.lower())
        return (" " if self._is_spaced[side] else "").join(words)

    def _draw(self, shares: dict[T, float]) -> T:
        return self._random.choices(list(shares), list(shares.values()))[0]


def _is_term(text: str) -> bool:
    """Tell whether the text is words alone, without signs or digits."""
    return text.isalpha() or not (WORD.sub("", text).strip() or any(map(str.isdigit, text)))


def _texts(pair: Pair, link: _Link) -> Pair:
    return pair[0][slice(*link.source)], pair[1][slice(*link.target)]


def _joined(pair: Pair, first: _Link, second: _Link) -> _Link | None:
    """Join two links if only space parts them, on both sides."""
    left, right = sorted((first.target, second.target))
    if (pair[0][first.source[1] : second.source[0]] + pair[1][left[1] : right[0]]).strip():
        return None
    return _Link((first.source[0], second.source[1]), (left[0], right[1]))


def _start(word: str) -> str:
    return word[:_SHORTEST_WORD].lower()


def _shared_letters(first: str, second: str) -> int:
    """Return the length of the start that two words have in common."""
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _is_like(form: str, other: str) -> bool:
    shared = _shared_letters(form, other)
    shorter, longer = sorted((len(form), len(other)))
    is_stem = shared == shorter >= _SHORTEST_WORD or shared >= max(_SHORTEST_WORD + 1, shorter - 2)
    return is_stem and longer - shared <= _LONGEST_ENDING
