"""Finds where sentences begin, and joins their translations as the target language does."""

import re
from collections.abc import Iterable

import sentencex

from mtgraph.text import languages

# Scripts without a space between words. Thai and its neighbours put one between sentences.
_UNSPACED_SENTENCES = {"Hans", "Hant", "Hani", "Jpan", "Hira", "Kana"}
_UNSPACED_WORDS = _UNSPACED_SENTENCES | {"Thai", "Laoo", "Khmr", "Mymr", "Tibt"}

_SPACES = " \t\n\xa0\u3000"
_ENCLOSING = "\"“”„‘’‚«»‹›()\\[\\]{}<>（）「」『』《》【】*_`'"
# sentencex never splits inside quotes or brackets, so it is shown the text without them.
_QUOTE_OR_BRACKET = re.compile(rf"(?!(?<=\w)['’_]\w)[{_ENCLOSING}]")
_SPACED_END = re.compile(rf"(?P<closing>[{_ENCLOSING}]*(?:\s[»›](?=\s))?)\s+")
_UNSPACED_END = re.compile(r"[”’)\]）」』》】]*")


def starts(text: str, language: str) -> list[int]:
    """Return the offset of each sentence but the first.

    Closing quotes, closing brackets and spaces belong to the sentence before them. A full stop
    that no space follows, as in an address or a file name, ends no sentence.
    """
    bare = _QUOTE_OR_BRACKET.sub(" ", text)
    found = set()
    for sentence in sentencex.get_sentence_boundaries(language.partition("_")[0], bare):
        end = sentence["start_index"] + len(sentence["text"].rstrip())
        if spaced := _SPACED_END.match(text, end):
            # In `"Stop!" he said`, the sentence goes on.
            if not (spaced["closing"] and text[spaced.end() : spaced.end() + 1].islower()):
                found.add(spaced.end())
        elif not text[end - 1 : end].isascii() and (unspaced := _UNSPACED_END.match(text, end)):
            found.add(unspaced.end())
    return sorted(start for start in found if 0 < start < len(text))


def cut(text: str, offsets: list[int]) -> list[str]:
    """Cut the text at these offsets. Together, the pieces are the text."""
    return [text[start:end] for start, end in zip([0, *offsets], [*offsets, None], strict=True)]


def with_margins(source: str, translation: str) -> str:
    """Give a translation the leading and trailing space of its source, unless it is empty."""
    start, end = len(source) - len(source.lstrip(_SPACES)), len(source.rstrip(_SPACES))
    return translation and source[:start] + translation + source[end:]


def has_word_spaces(language: str) -> bool:
    return languages.script(language) not in _UNSPACED_WORDS


def join_sentences(sentences: Iterable[str], language: str) -> str:
    return _joined(sentences, is_spaced=languages.script(language) not in _UNSPACED_SENTENCES)


def join_parts(parts: Iterable[str], language: str) -> str:
    """Join the parts of one sentence."""
    return _joined(parts, is_spaced=has_word_spaces(language))


def _joined(texts: Iterable[str], is_spaced: bool) -> str:
    pieces: list[str] = []
    for text in filter(None, map(str.strip, texts)):
        # Latin words and numbers must not run together in any language.
        if pieces and (is_spaced or re.fullmatch(r"(?a)[\w.,!?]\w", pieces[-1][-1] + text[0])):
            pieces.append(" ")
        pieces.append(text)
    return "".join(pieces)
