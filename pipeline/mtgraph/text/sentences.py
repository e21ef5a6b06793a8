"""Finds where sentences begin, and joins their translations as the target language does."""

import re
import unicodedata
from collections.abc import Iterable

import sentencex

from mtgraph.text import languages

# Scripts without a space between words. Thai and its neighbours put one between sentences.
_UNSPACED_SENTENCES = {"Hans", "Hant", "Hani", "Jpan", "Hira", "Kana"}
_UNSPACED_WORDS = _UNSPACED_SENTENCES | {"Thai", "Laoo", "Khmr", "Mymr", "Tibt"}

_SPACES = " \t\r\n\xa0\u3000"
_ENCLOSING = "\"“”„‘’‚«»‹›()\\[\\]{}<>（）「」『』《》【】*_`'"
# sentencex never splits inside quotes or brackets, so it is shown the text without them.
_QUOTE_OR_BRACKET = re.compile(rf"(?!(?<=\w)['’_]\w)[{_ENCLOSING}]")
_SPACED_END = re.compile(rf"(?P<closing>[{_ENCLOSING}]*(?:\s[»›](?=\s))?)\s+")
_UNSPACED_END = re.compile(r"[”’)\]）」』》】]*")
_JAPANESE_QUOTATIVES = ("と", "って")  # after a quotation, these go on with its sentence

# sentencex lacks many abbreviations. A short word without a vowel is one in Latin and Cyrillic.
_LAST_WORD = re.compile(r"(?<![\w.])(?:(?P<before>\w+)\s)?(?P<word>\w+(?:\.\w)?)\.$")
_CONSONANTS = "bcdfghjklmnpqrstvxzбвгджзклмнпрстфхцчшщ"
_TITLE = re.compile(rf"[{_CONSONANTS.upper()}][{_CONSONANTS}]{{1,3}}|e\.g|i\.e|vs|cf")  # Ms, Св
_SHORT_FORM = re.compile(rf"[{_CONSONANTS}]{{1,4}}|approx|ca|max|min|incl|excl")  # kl, млрд
# German nouns have capitals, so only the word before "19." shows that it is an ordinal.
_BEFORE_GERMAN_ORDINAL = re.compile(
    r"d(?:e[mnrs]|ie|as)|[aiv]o?m|zu[mr]|beim|ins|(?:[dms]?ein|ihr|unser)(?:e[mnrs]?)?",
    re.IGNORECASE,
)
_CONTEXT = 40  # characters before a full stop


def starts(text: str, language: str) -> list[int]:
    """Return the offset of each sentence but the first.

    Closing quotes, closing brackets and spaces belong to the sentence before them. A full stop
    that no space follows, as in an address or a file name, ends no sentence.
    """
    language, bare = language.partition("_")[0], _QUOTE_OR_BRACKET.sub(" ", text)
    ends = (
        sentence["start_index"] + len(sentence["text"].rstrip())
        for sentence in sentencex.get_sentence_boundaries(language, bare)
    )
    found = {_start_after(text, end, language) for end in ends if end}
    limit = len(bare.rstrip(".。" + _SPACES))  # quotes and stops alone are no sentence
    return sorted(start for start in found if start and start < limit)


def _start_after(text: str, end: int, language: str) -> int | None:
    """Return where the next sentence starts, or None if this one goes on after all."""
    if spaced := _SPACED_END.match(text, end):
        following = text[spaced.end() : spaced.end() + 1]
        if spaced["closing"]:  # in `"Stop!" he said`, the sentence goes on
            return None if following.islower() else spaced.end()
        is_abbreviation = _is_abbreviation(text[max(0, end - _CONTEXT) : end], following, language)
        return None if is_abbreviation else spaced.end()
    if not _is_wide_stop(text[end - 1]) or not (unspaced := _UNSPACED_END.match(text, end)):
        return None
    start = unspaced.end()
    if unspaced[0] and text.startswith(_JAPANESE_QUOTATIVES, start):
        return None
    closes_quote = text.startswith('"', start) and text.count('"', 0, start) % 2
    return start + 1 if closes_quote else start


def _is_wide_stop(character: str) -> bool:
    """Tell whether this is punctuation such as 。 or ।, which needs no space after it."""
    return not character.isascii() and unicodedata.category(character).startswith("P")


def _is_abbreviation(before: str, following: str, language: str) -> bool:
    """Tell whether the full stop that ends `before` belongs to an abbreviation or an ordinal."""
    if not (last := _LAST_WORD.search(before)):
        return False
    word = last["word"]
    if not word.isdecimal():
        goes_on = following.islower() or following.isdecimal()
        return bool(_TITLE.fullmatch(word) or (goes_on and _SHORT_FORM.fullmatch(word)))
    if language == "de" and _BEFORE_GERMAN_ORDINAL.fullmatch(last["before"] or ""):
        return int(word) < 1000  # a year may end a sentence
    return following.islower() and language != "en"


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
