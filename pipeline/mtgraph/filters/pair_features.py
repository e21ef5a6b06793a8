"""The numbers by which the built-in scorer judges a pair."""

import numpy as np
import polars as pl

from mtgraph.filters.hash_index import HashIndex
from mtgraph.filters.lexicon import Floats, Integers, Lexicon, Side, links
from mtgraph.text.scripts import width

_COPY_PROBABILITY = 0.7  # of a token that stands on both sides, such as a name
_LEAST_DOUBT = 0.1  # any word may be left untranslated
_COUNT_AT_HALF_DOUBT = 2.0
_ALIGNED = 0.1


def features(pairs: pl.DataFrame, vocabulary: HashIndex, lexicon: Lexicon) -> Floats:
    """Returns a row of features for each pair."""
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
    return np.column_stack([*lexical, mostly_copied, pairs.select(_surface()).to_numpy()])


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


def _surface() -> list[pl.Expr]:
    src, trg = pl.col("src"), pl.col("trg")
    ratio = ((width(src) + 3) / (width(trg) + 3)).log()
    numbers = src.str.extract_all("[0-9]+"), trg.str.extract_all("[0-9]+")
    shared = numbers[0].list.set_intersection(numbers[1]).list.len()
    unshared = numbers[0].list.set_symmetric_difference(numbers[1]).list.len()
    ending = r"\p{Sentence_Terminal}\W*$"
    columns = [
        ratio,
        ratio**2,
        ratio**2 * (width(src) + width(trg) + 1).log(),
        shared.log1p(),
        unshared.log1p(),
        src.str.contains(ending) != trg.str.contains(ending),
        _count_differs(src, trg, "[?？؟]"),
        _count_differs(src, trg, r"[%{<(（\[]"),
    ]
    return [column.cast(pl.Float64).alias(str(index)) for index, column in enumerate(columns)]


def _count_differs(src: pl.Expr, trg: pl.Expr, pattern: str) -> pl.Expr:
    return src.str.count_matches(pattern) != trg.str.count_matches(pattern)
