"""The one normal form of text: for training, for test sets and for what is translated."""

import polars as pl

# Joiners and direction marks belong to the spelling of many languages, and no-break and
# ideographic spaces to their typography. They all stay.
_SPACE = r"[ \t\n\v\f\r\x1c-\x1f\x85\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f]"
_INVISIBLE = r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\ufeff\p{Noncharacter_Code_Point}]"
# Matching only the rare case, and not each plain space, is what keeps polars fast.
_ODD_SPACING = rf"{_SPACE}{{2,}}|[{_SPACE}&&[^ ]]"


def normalized(text: pl.Expr) -> pl.Expr:
    return (
        text.str.replace_all(_INVISIBLE, "")
        .str.replace_all(_ODD_SPACING, " ")
        .str.strip_chars()
        .str.normalize("NFC")
    )


def normalize_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.with_columns(normalized(pl.col("src", "trg")))


def normalize_lines(lines: list[str]) -> list[str]:
    return pl.select(normalized(pl.lit(pl.Series(lines, dtype=pl.String)))).to_series().to_list()
