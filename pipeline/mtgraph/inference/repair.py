"""Puts right what a model did to the marks of a sentence, without asking it again."""

import difflib
import itertools
import re
from collections import Counter

from mtgraph.inference.marks import MARK, Marks, has_words
from mtgraph.inference.masking import Role
from mtgraph.models.tokenizers.slots import replaced
from mtgraph.text import messages, sentences
from mtgraph.text.messages import Kind

_PUNCTUATION = ".,;:!?…。，、；：！？।؟،"
_IN_WORD = rf"[^\s{_PUNCTUATION}()\"“”„«»（）「」]"
_LEAST_SIMILARITY = 0.7  # of the same words in another inflection
# Comparing takes more than quadratic time, so only this many characters are compared or searched.
_LONGEST_COMPARED, _LONGEST_SEARCHED = 120, 600
_LEAST_RESEMBLANCE = 0.5  # of the words that a model enclosed to their translation alone
_SAME_WORD = 0.9  # the least similarity of a word that is said twice
_CLEAR_GAIN = 0.15  # in that resemblance; an article more or less changes it by less


def without_inventions(translation: str, source: str, syntax: str) -> str:
    """Remove the variables, tags, addresses and characters of `syntax` that a model made up."""
    # Bytes that spell no character are decoded as the replacement character.
    signs = syntax + "\N{REPLACEMENT CHARACTER}"
    unwanted = dict.fromkeys(ord(character) for character in signs if character not in source)
    text = translation
    for sign in "%$":
        if sign not in source:  # it would become part of the variable or tag behind it
            text = re.sub(rf"[{sign}]+(?={MARK.pattern})", "", text)
    # What is left after a removal may read as a variable in its turn.
    while (cleaned := _without_foreign_spans(text, source).translate(unwanted)) != text:
        text = cleaned
    return text.strip()


def _without_foreign_spans(translation: str, source: str) -> str:
    foreign = [
        (span.start, span.end, "".join(MARK.findall(span.text)))
        for span in messages.read(translation).spans
        if span.kind is not Kind.ANGLE_BRACKETS
        and not messages.is_like_an_amount(span)
        and span.text not in source
    ]
    return replaced(translation, foreign)


def with_dropped_marks(translation: str, source: str, marks: Marks, language: str) -> str:
    """Put each dropped single mark where it stands in the source, by proportion."""
    is_spaced = sentences.has_word_spaces(language)
    for mark in marks.having(source, Role.FREE, Role.ORDERED):
        if mark in translation:
            continue
        at, end = source.index(mark), len(translation)
        if at < len(source) - 1:
            end = len(translation.rstrip(_PUNCTUATION + " "))
        wanted = end * at / max(1, len(source.rstrip(_PUNCTUATION)) - 1)
        gaps = [0, *(word.end() for word in _words(translation[:end], language)), end]
        place = min(gaps, key=lambda gap: abs(gap - wanted))
        before, after = translation[:place], translation[place:]
        space = " " if is_spaced and translation else ""
        translation = before + space + mark + after if before else mark + space + after.lstrip()
    return translation


def with_source_spacing(translation: str, source: str, marks: Marks) -> str:
    """Move spaces and signs out of a pair's edge, and away from &nbsp;, as in the source."""
    for mark in marks.having(source, Role.OPENING)[::-1]:
        if f"{mark} " not in source:
            translation = re.sub(f" *{mark} +", f" {mark}", translation)
        if source[source.index(mark) + 1].isalpha():
            translation = re.sub(rf"{mark}(, ?|-(?!\d))", rf"\1{mark}", translation)
    for mark in marks.having(source, Role.CLOSING):
        if f" {mark}" not in source:
            translation = re.sub(f" +{mark} *", f"{mark} ", translation)
    for mark in MARK.findall(source):
        if marks.text_of(mark) == "&nbsp;" and f" {mark}" not in source:
            translation = re.sub(f" *{mark} *", mark, translation)
    return translation.strip()


def has_loose_entity(translation: str, source: str, marks: Marks) -> bool:
    """Tell whether an entity that joins two words, such as &amp;, has moved to an end."""

    def joins_words(text: str, mark: str) -> bool:
        return all(map(has_words, text.split(mark)))

    entities = (mark for mark in MARK.findall(source) if marks.text_of(mark).startswith("&"))
    return any(joins_words(source, m) and not joins_words(translation, m) for m in entities)


def without_stutter(pair: str, source: str) -> str:
    """Remove a word that repeats the one before, as a small model does when it gets few words."""
    first, *others = words = pair[1:-1].split(" ")
    if len(words) <= source.count(" ") + 1:
        return pair
    kept = [
        word
        for before, word in zip(words, others, strict=False)
        if not word.isalpha() or similarity(before, word) < _SAME_WORD
    ]
    return pair[0] + " ".join([first, *kept]) + pair[-1]


def unlike_their_own(translation: str, pairs: list[str]) -> list[str]:
    """Return what each pair encloses, where that is unlike the translation of the pair alone."""
    return [
        _inside(translation, pair)
        for pair in pairs
        if _resemblance(translation, pair) < _LEAST_RESEMBLANCE
    ]


def fits_better(translation: str, other: str, pairs: list[str]) -> bool:
    """Tell whether its pairs enclose clearly more of their own words, or fewer foreign ones."""
    gains = [_resemblance(translation, pair) - _resemblance(other, pair) for pair in pairs]
    return max(gains) >= _CLEAR_GAIN


def _resemblance(translation: str, pair: str) -> float:
    return similarity(_inside(translation, pair), pair[1:-1])


def _inside(translation: str, pair: str) -> str:
    return translation[translation.index(pair[0]) + 1 : translation.index(pair[-1])]


def any_occurs(stretches: list[str], text: str) -> bool:
    """Tell whether the text has most of the letters of one of these stretches, in one run."""
    for stretch in stretches:
        wanted = stretch[:_LONGEST_COMPARED].lower()
        matcher = difflib.SequenceMatcher(None, wanted, text.lower(), autojunk=False)
        if matcher.find_longest_match().size >= _LEAST_SIMILARITY * len(wanted):
            return True
    return False


def similarity(first: str, second: str) -> float:
    """Return a value from 0 to 1, by the letters that the starts of two texts share."""
    first, second = (text[:_LONGEST_COMPARED].lower() for text in (first, second))
    return difflib.SequenceMatcher(None, first, second, autojunk=False).ratio()


def enclosed(translation: str, pair: str, position: float, language: str) -> str | None:
    """Put a translated pair's marks around the words of a translation that are most like its own.

    Of equal stretches, the one nearest to `position`, a share of the length, is taken. Returns
    None if no stretch is similar, or the texts are too long to search.
    """
    wanted, words = pair[1:-1].strip(), _words(translation, language)
    if len(wanted) > _LONGEST_COMPARED or len(translation) > _LONGEST_SEARCHED:
        return None
    count = len(_words(wanted, language))
    stretches = [
        (first.start(), last.end())
        for index, first in enumerate(words)
        for last in words[index + max(0, count - 2) : index + count + 1]
    ]
    rated = [
        (similarity(translation[start:end], wanted), -abs(start / len(translation) - position))
        for start, end in stretches
    ]
    if not rated or max(rated)[0] < _LEAST_SIMILARITY:
        return None
    start, end = stretches[rated.index(max(rated))]
    return replaced(translation, [(start, start, pair[0]), (end, end, pair[-1])])


def renderings(translation: str, alone: str, without: str, language: str) -> list[tuple[int, int]]:
    """Return the stretches of a translation that stand for one term of its source.

    Their words are like those of the term's translation `alone`, which a model pads with articles,
    and unlike those of the sentence's translation `without` the term.
    """
    if len(alone) > _LONGEST_COMPARED or len(translation) > _LONGEST_SEARCHED:
        return []
    words = _words(translation, language)
    own, others = ([word[0].casefold() for word in _words(t, language)] for t in (alone, without))
    surplus = Counter(word[0].casefold() for word in words if not MARK.match(word[0])) - Counter(
        others
    )
    # Of the words that fit alike, the longest is the least likely to be an article.
    fits = [(similarity(word, each), len(word), word) for word in surplus for each in own]
    closeness, _, main = max(fits, default=(0.0, 0, ""))
    if closeness < _LEAST_SIMILARITY:
        return []
    parts = {main, *surplus.keys() & set(own)}
    groups = itertools.groupby(words, lambda word: word[0].casefold() in parts)
    runs = [list(run) for is_of_term, run in groups if is_of_term]
    return [
        (run[0].start(), run[-1].end()) for run in runs if any(w[0].casefold() == main for w in run)
    ]


def _words(text: str, language: str) -> list[re.Match[str]]:
    """In a language without spaces, a word is a character with its vowel signs and tone marks."""
    if sentences.has_word_spaces(language):
        return list(re.finditer(rf"{MARK.pattern}|(?:(?!{MARK.pattern}){_IN_WORD})+", text))
    return list(re.finditer(rf"[A-Za-z0-9]+|{_IN_WORD}(?:(?=[\u0e00-\u17ff])\W)*", text))
