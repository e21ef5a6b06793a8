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


def repair(segments: pl.Series) -> pl.Series:
    suspect = segments.str.contains(f"{_ENTITY}|{_MOJIBAKE}")
    return change_where(suspect, segments, lambda some: pl.Series([_repaired(s) for s in some]))


def _repaired(text: str) -> str:
    for _ in range(2):  # `&amp;quot;` is common
        text = re.sub(_ENTITY, _unescaped, text)
    if re.search(_MOJIBAKE, text):
        import ftfy  # slow to import, and seldom needed

        return ftfy.fix_encoding(text)
    return text


def _unescaped(match: re.Match[str]) -> str:
    """Only a whole name: html.unescape would find `&copy` in `&copyright;`."""
    is_known = match[0][1] == "#" or match[0][1:] in html.entities.html5
    return html.unescape(match[0]) if is_known else match[0]
