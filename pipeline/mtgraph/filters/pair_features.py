"""The numbers by which the built-in scorer judges a pair."""

import functools
from collections.abc import Iterator

import numpy as np
import polars as pl

from mtgraph.filters.lexicon import Floats, Integers, Lexicon, Side, Vocabulary, closeness, links
from mtgraph.text.scripts import width

_COPY_PROBABILITY = 0.7  # of a token that stands on both sides, such as a name
_LEAST_DOUBT = 0.1  # any word may be left untranslated
_COUNT_AT_HALF_DOUBT = 2.0
_ALIGNED = 0.1
_WEAKEST_LINK = 0.01
_QUOTATION_MARK = '["„“”«»「」]'


def features(pairs: pl.DataFrame, vocabulary: Vocabulary, lexicon: Lexicon) -> Floats:
    """Returns a row of features for each pair.

    A stored classifier reads as many columns as there were when it was trained. So a new feature
    goes at the end, and an existing one never changes.
    """
    sides = Side.of(pairs["src"], vocabulary), Side.of(pairs["trg"], vocabulary)
    positions = links(*sides)
    probabilities = lexicon.look_up(*sides, positions)
    copied = np.flatnonzero(
        sides[0].spellings.take(positions[0]) == sides[1].spellings.take(positions[1])
    )
    probabilities[:, copied] = np.maximum(probabilities[:, copied], _COPY_PROBABILITY)
    lexical = [
        column
        for given in (0, 1)
        for column in _evidence(sides, given, positions[1 - given], probabilities[given], lexicon)
    ]
    copies = np.bincount(
        sides[1].segment_of_token[np.unique(positions[1][copied])], minlength=pairs.height
    )
    # A few words on both sides are names. A great many mean that something was not translated.
    mostly_copied = (copies / (sides[1].lengths + 2)) ** 2
    widths = {f"{side}_width": width(pairs[side]) for side in ("src", "trg")}
    return np.column_stack(
        [
            *lexical,
            mostly_copied,
            pairs.with_columns(**widths).select(_surface()).to_numpy(),
            *_mutual_links(sides, positions, probabilities, lexicon),
        ]
    )


def _evidence(
    sides: tuple[Side, Side], given: int, token_of_link: Integers, weights: Floats, lexicon: Lexicon
) -> list[Floats]:
    """Measures how much better one side explains the other's words than chance does.

    A word that the lexicon hardly knows is evidence of nothing, so that short and unusual pairs
    come out undecided rather than bad.
    """
    known, explained = sides[given], sides[1 - given]
    segment, pairs = explained.segment_of_token, len(known.lengths)

    def per_pair(values: Floats) -> Floats:
        return np.bincount(segment, values, minlength=pairs).astype(np.float64)

    translated = np.bincount(token_of_link, weights, minlength=len(segment))
    ignorance = np.bincount(known.segment_of_token, lexicon.ignorance(given)[known.ids], pairs)
    odds = translated / lexicon.background(1 - given)[explained.ids] + ignorance[segment]
    odds /= np.maximum(known.lengths, 1)[segment]

    rarity = 1 / (1 + lexicon.counts[1 - given][explained.ids] / _COUNT_AT_HALF_DOUBT)
    doubt = np.maximum(rarity * 0.9, _LEAST_DOUBT)
    evidence = np.log((1 - doubt) * odds + doubt)

    tokens = np.maximum(explained.lengths, 1)
    support, objection = per_pair(evidence.clip(min=0)), per_pair(evidence.clip(max=0))
    missed = per_pair((translated < _ALIGNED) * (1 - rarity))
    return [
        support / tokens,
        objection / tokens,
        support / np.sqrt(tokens),
        objection / np.sqrt(tokens),
        missed / tokens,
        per_pair(rarity) / tokens,
        np.log(tokens),
    ]


def _mutual_links(
    sides: tuple[Side, Side],
    positions: tuple[Integers, Integers],
    probabilities: Floats,
    lexicon: Lexicon,
) -> Iterator[Floats]:
    """Measures the links that hold in both directions, and the words that lack one.

    A free translation rewords verbs and particles, but it keeps the words that have just one
    translation, such as names and most nouns. So each word counts by how literal it usually is.
    """
    strong = np.flatnonzero(probabilities[0] * probabilities[1] > _WEAKEST_LINK**2)
    strengths = np.sqrt(probabilities[:, strong].prod(axis=0))
    ends = positions[0][strong], positions[1][strong]
    nearness = closeness(*sides, ends)
    for index, side in enumerate(sides):
        linked, linked_nearby = (
            np.bincount(ends[index], weights, len(side.ids)).clip(max=1)
            for weights in (strengths, strengths * nearness)
        )
        literalness = lexicon.literalness[index][side.ids]
        lost = literalness**2 * np.exp(-linked / _ALIGNED)
        content = -np.log(lexicon.background(index)[side.ids]) * np.sqrt(linked)
        for values in (linked, linked_nearby, literalness * linked, lost, content):
            sums = np.bincount(side.segment_of_token, values, len(side.lengths))
            yield sums / np.sqrt(np.maximum(side.lengths, 1))


@functools.cache
def _surface() -> list[pl.Expr]:
    src, trg = pl.col("src"), pl.col("trg")
    src_width, trg_width = pl.col("src_width"), pl.col("trg_width")
    ratio = ((src_width + 3) / (trg_width + 3)).log()
    numbers = src.str.extract_all("[0-9]+"), trg.str.extract_all("[0-9]+")
    shared = numbers[0].list.set_intersection(numbers[1]).list.len()
    unshared = numbers[0].list.set_symmetric_difference(numbers[1]).list.len()
    ending = r"\p{Sentence_Terminal}\W*$"
    columns = [
        ratio,
        ratio**2,
        ratio**2 * (src_width + trg_width + 1).log(),
        shared.log1p(),
        unshared.log1p(),
        src.str.contains(ending) != trg.str.contains(ending),
        _count_differs(src, trg, "[?？؟]"),
        _count_differs(src, trg, r"[%{<(（\[]"),
        ratio.abs(),
        _surplus(src, trg, r"\p{Sentence_Terminal}\s+\S").abs(),
        _surplus(src, trg, "[,，、،]").clip(lower_bound=0),
        _surplus(src, trg, "[,，、،]").clip(upper_bound=0),
        src.str.contains(_QUOTATION_MARK) != trg.str.contains(_QUOTATION_MARK),
        _count_differs(src, trg, "[:：]"),
    ]
    return [column.cast(pl.Float64).alias(str(index)) for index, column in enumerate(columns)]


def _count_differs(src: pl.Expr, trg: pl.Expr, pattern: str) -> pl.Expr:
    return src.str.count_matches(pattern) != trg.str.count_matches(pattern)


def _surplus(src: pl.Expr, trg: pl.Expr, pattern: str) -> pl.Expr:
    counts = [side.str.count_matches(pattern).cast(pl.Int64) for side in (src, trg)]
    return (counts[0] - counts[1]).clip(-2, 2)
