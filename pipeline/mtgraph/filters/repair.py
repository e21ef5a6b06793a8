"""Undoes what a crawler or a wrong encoding did to text: HTML entities and mojibake."""

import html
import html.entities
import re

import polars as pl

from mtgraph.text.normalize import change_where

_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
# UTF-8 read as Latin-1 or cp1252: a leading byte, then what a continuation byte turns into.
_CONTINUATION = r"[\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘’‚“”„†‡•…‰‹›€™]"
_MOJIBAKE = rf"[ÂÃÄÅÆÎÏÐÑ×ØÙ]{_CONTINUATION}|[à-ð]{_CONTINUATION}{{2}}"
_ANY_SEQUENCE = re.compile(rf"[Â-ß]{_CONTINUATION}|[à-ï]{_CONTINUATION}{{2}}|ð{_CONTINUATION}{{3}}")
# Sound text has such sequences too, where a sign follows a word: “AMANHÃ”, « été », Ø 12.
_QUOTES = "“”‘’«»‹›"
_SIGN = rf"[{_QUOTES}…–—™®°²³\xa0]"
_WORD_AND_SIGN = re.compile(
    rf"((?:(?<=[A-ZÀ-Þ{_QUOTES}„‚])(?:[Ã-Þ]{_SIGN}|Â[“”‘’…–—™])"
    rf"|(?<![^\s\d])(?:[ÅØ][\xa0²³]|×[\xa0¼½¾])(?![^\W\d])"
    rf"|[à-ï]{_SIGN}{{2}})(?:(?<=[’—…\xa0])|(?![^\W\d])))"
)
_WORDS_END_IN_A_TILDE = {"pt", "vi", "gn"}


def repair(segments: pl.Series, language: str) -> pl.Series:
    def repair_each(suspects: pl.Series) -> pl.Series:
        return pl.Series([_repaired(text, language) for text in suspects])

    return change_where(segments.str.contains(f"{_ENTITY}|{_MOJIBAKE}"), segments, repair_each)


def _repaired(text: str, language: str) -> str:
    for _ in range(2):  # `&amp;quot;` is common
        text = re.sub(_ENTITY, _unescaped, text)
    while _ANY_SEQUENCE.sub("", text).isascii():  # the whole text may have been misread
        is_sound = all(_ends_word(match, language) for match in _ANY_SEQUENCE.finditer(text))
        if is_sound or (decoded := _decoded(text, once=True)) == text:
            return text
        text = decoded
    # Some of its characters are right, so whatever else can be right is taken to be so.
    pieces = _WORD_AND_SIGN.split(text)
    pieces[::2] = map(_decoded, pieces[::2])
    return "".join(pieces)


def _ends_word(sequence: re.Match[str], language: str) -> bool:
    """Tells whether a sequence is a last letter and a sign, in a text with no other evidence."""
    text, (start, end), (letter, *signs) = sequence.string, sequence.span(), list(sequence[0])
    if not _WORD_AND_SIGN.match(text, start) or not set(signs).isdisjoint(_QUOTES):
        return False  # a sound quotation mark would have its partner
    if text[end : end + 1].isalpha() and signs[-1] not in "—\xa0":
        return False
    if letter == "Ã":  # in other languages PÃ… is PÅ
        return language.partition("_")[0] in _WORDS_END_IN_A_TILDE
    if letter == "Ä":  # SÄ… is the Polish Są
        return text[max(0, start - 2) : start].isalpha() and start > 1
    return letter in "ÅØ×" or text[start - 1 : start].isalpha()


def _decoded(text: str, once: bool = False) -> str:
    """ftfy goes on while its result looks like mojibake, unless it is to decode only `once`."""
    if not re.search(_MOJIBAKE, text):
        return text
    import ftfy  # slow to import, and seldom needed

    fixed, plan = ftfy.fix_encoding_and_explain(text)
    actions = [action for action, _ in plan or []]
    if once and plan and "decode" in actions:
        return str(ftfy.apply_plan(text, list(plan[: actions.index("decode") + 1])))
    return fixed


def _unescaped(match: re.Match[str]) -> str:
    """Only a whole name: html.unescape would find `&copy` in `&copyright;`."""
    is_known = match[0][1] == "#" or match[0][1:] in html.entities.html5
    return html.unescape(match[0]) if is_known else match[0]
