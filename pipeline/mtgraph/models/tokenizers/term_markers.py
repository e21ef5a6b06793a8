"""How a model that follows terms is given one, and how it answers.

The source has a marker, the term and its translation's base form: `two① dogs| Hund]`. The model
writes that marker where the term belongs, and then its ending: `zwei ①e`. So even a small model
cannot misspell a term, whatever its vocabulary. Each `]` before the ending drops a letter.

The markers are the last five slots. So every vocabulary can spell them, and a model that was
trained without a glossary can be fine-tuned with one.
"""

import re
from collections.abc import Sequence

from mtgraph.config.settings.base import LanguagePair
from mtgraph.models.tokenizers.slots import SLOTS, Replacement, replaced
from mtgraph.text.sentences import has_word_spaces

FREE_SLOTS, _MARKERS, (_MIDDLE, _END) = SLOTS[:-5], SLOTS[-5:-2], SLOTS[-2:]
MOST_TERMS = len(_MARKERS)  # of a sentence
_ANSWER = re.compile(f"([{''.join(_MARKERS)}])({_END}*)([^\\W\\d_]*)")


def annotated(source: str, terms: Sequence[Replacement], languages: LanguagePair) -> str:
    """Mark stretches of the source, which are given in order, and put a translation behind each.

    A marker comes before a word's space, so that the word has the same pieces as elsewhere.
    """
    ours, theirs = (" " if has_word_spaces(each) else "" for each in (languages.src, languages.trg))
    replacements = []
    for marker, (start, end, translation) in zip(_MARKERS, terms, strict=False):
        text = f"{marker}{ours}{source[start:end]}{_MIDDLE}{theirs}{translation}{_END}"
        replacements.append((start - bool(ours and source[start - 1 : start] == " "), end, text))
    return replaced(source, replacements)


def answer(number: int, dropped: int, ending: str) -> str:
    """Return what a model is to write for a source's term of this number, counted from 0."""
    return _MARKERS[number] + _END * dropped + ending


def filled(translation: str, source: str, terms: Sequence[Replacement]) -> str:
    """Spell out the terms in a model's answer. One that is repeated or unknown is removed."""
    unfilled = {marker: text for marker, (*_, text) in zip(_MARKERS, terms, strict=False)}

    def spelt(match: re.Match[str]) -> str:
        if not (base := unfilled.pop(match[1], "")):
            return "\0"
        stem = base[: max(1, len(base) - len(match[2]))]
        if not match.start() and base.partition(" ")[0].islower() and source[0].isupper():
            stem = stem[0].upper() + stem[1:]  # It has moved to the sentence's start.
        return stem + match[3].removeprefix("e" if stem.endswith("e") else "")

    return re.sub(" ?\0", "", _ANSWER.sub(spelt, translation)) if terms else translation
