"""What the filters need to know about writing systems, as regular expression classes."""

import functools

import polars as pl

# Written without spaces between words.
_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
UNSPACED = _IDEOGRAPHIC + r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_DENSE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Ethiopic}]"

# Unicode has no property for ISO 15924's codes for mixtures and variants.
_MIXTURES = {
    "Hans": r"\p{Han}",
    "Hant": r"\p{Han}",
    "Jpan": _IDEOGRAPHIC,
    "Kore": r"\p{Hangul}\p{Han}",
    "Aran": r"\p{Arabic}",
}
_CHINESE_CHARSETS = {"Hans": "gb2312", "Hant": "big5"}


def letters_of(script: str) -> str:
    return _MIXTURES.get(script, rf"\p{{{script}}}")


def width(text: pl.Series) -> pl.Series:
    """Returns the length in Latin letters. An ideograph or a syllable counts as 2.5 of them."""
    characters = text.str.len_chars()
    may_be_dense = (text.str.len_bytes() >= characters + 2).arg_true()  # Each takes three bytes.
    dense = text.gather(may_be_dense).str.count_matches(_DENSE)
    return characters + 1.5 * (characters * 0).scatter(may_be_dense, dense)


def in_other_chinese_script(segments: pl.Series, script: str) -> pl.Series:
    """Marks the segments that are Traditional where Simplified was wanted, or the reverse."""
    [other] = _CHINESE_CHARSETS.keys() - {script}
    ours, theirs = (segments.str.count_matches(f"[{_only_in(s)}]") for s in (script, other))
    return theirs > ours + 1


@functools.cache
def _only_in(script: str) -> str:
    """Returns the characters that only this script's legacy character set has."""
    everything = "".join(map(chr, range(0x4E00, 0xA000)))
    held = {s: set(everything.encode(c, "ignore").decode(c)) for s, c in _CHINESE_CHARSETS.items()}
    ours = held.pop(script)
    return "".join(sorted(ours.difference(*held.values())))
