"""The one normal form of text: for training, for test sets and for what is translated."""

import re
import unicodedata
from collections.abc import Callable

import polars as pl

# Joiners and direction marks belong to the spelling of many languages, and no-break and
# ideographic spaces to their typography. They all stay.
_SPACE = r"[ \t\n\v\f\r\x1c-\x1f\x85\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f]"
_NONCHARACTERS = "\ufdd0-\ufdef" + "".join(
    chr(plane * 0x10000 + last) for plane in range(17) for last in (0xFFFE, 0xFFFF)
)
_INVISIBLE = rf"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\ufeff{_NONCHARACTERS}]"
_MAY_CHANGE = re.compile(f"{_SPACE}|{_INVISIBLE}")
_COLOUR_CODE = r"\x1b\[[0-9;]*m"  # in text that was copied from a terminal
_ODD_SPACING = rf"{_SPACE}{{2,}}|[{_SPACE}&&[^ ]]"
# Characters that none of this changes, nor combines with their neighbours.
_SETTLED = (
    r" -~\u00a1-\u00ac\u00ae-\u02ff\u0388-\u0482\u2010-\u2027\u2030-\u205e\u20a0-\u20bf"
    r"\u3001-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff5e"
)


def normalize(segments: pl.Series) -> pl.Series:
    """Most text is normal already, and one scan finds the rest."""
    unsettled = (
        segments.str.contains(f"[^{_SETTLED}]|  ")
        | segments.str.starts_with(" ")
        | segments.str.ends_with(" ")
    )
    return change_where(unsettled, segments, _normalize_all)


def _normalize_all(segments: pl.Series) -> pl.Series:
    return (
        segments.str.replace_all(f"{_COLOUR_CODE}|{_INVISIBLE}", "")
        .str.replace_all(_ODD_SPACING, " ")
        .str.strip_chars()
        .str.normalize("NFC")
    )


def change_where(
    chosen: pl.Series, segments: pl.Series, change: Callable[[pl.Series], pl.Series]
) -> pl.Series:
    if not chosen.any():
        return segments
    return segments.clone().scatter(chosen.arg_true(), change(segments.filter(chosen)))


def normalize_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.with_columns(normalize(pairs["src"]), normalize(pairs["trg"]))


def normalize_line(line: str) -> str:
    """Normalizes one line. A series costs a millisecond, so most lines do without one."""
    if _MAY_CHANGE.search(line.replace(" ", "_")) or not unicodedata.is_normalized("NFC", line):
        return normalize_lines([line])[0]
    return re.sub("  +", " ", line).strip()


def normalize_lines(lines: list[str]) -> list[str]:
    return normalize(pl.Series(lines, dtype=pl.String)).to_list()
