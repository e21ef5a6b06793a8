"""What the filters need to know about writing systems, as regular expression classes."""

# Written without spaces between words.
IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
UNSPACED = IDEOGRAPHIC + r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"

# Unicode has no property for ISO 15924's codes for mixtures and variants.
_MIXTURES = {
    "Hans": r"\p{Han}",
    "Hant": r"\p{Han}",
    "Jpan": IDEOGRAPHIC,
    "Kore": r"\p{Hangul}\p{Han}",
    "Aran": r"\p{Arabic}",
}


def letters_of(script: str) -> str:
    return _MIXTURES.get(script, rf"\p{{{script}}}")
