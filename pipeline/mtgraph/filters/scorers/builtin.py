"""A scorer that learns from the corpus itself, and needs no compiler and no download.

It tells real pairs from synthetic noise with a small classifier over lexical evidence and a few
surface features. A lexicon vouches for whatever it was trained on, bad pairs included. So the
pairs fall into folds by their source, and each is judged by the lexicon of the other folds.
"""

import functools
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import polars as pl
from safetensors.numpy import load_file, save_file

from mtgraph import versioned
from mtgraph.corpus.parallel import in_order
from mtgraph.filters import logistic, perceptron
from mtgraph.filters.lexicon import Floats, Integers, Lexicon, Vocabulary
from mtgraph.filters.lexicon_training import cross_fit
from mtgraph.filters.near_duplicates import near_duplicate_hashes
from mtgraph.filters.pair_features import features
from mtgraph.filters.perceptron import Perceptron
from mtgraph.filters.scorers.base import ScorerContext

_FEWEST_PAIRS = 500
_FORMAT = 2
_STEM_LETTERS = {1: 5, 2: 4}  # by format
_FOLDS = 5
_MOST_CLASSIFIER_PAIRS_PER_FOLD = 4000
# These bound the arrays of links. Short pairs go in larger batches, which is faster.
_LEAST_PAIRS_AT_ONCE, _BYTES_AT_ONCE = 2000, 800_000
_LONGER = 40  # characters
_RARER = 4
_WEIGHING_ROUNDS = 3
_NOISE_SHARE = 0.25  # the prior that makes 0.5 a sensible threshold for a cleaned corpus


@dataclass(frozen=True)
class _Model:
    vocabulary: Vocabulary
    lexicons: list[Lexicon]  # one for each fold
    classifier: Perceptron


def train(context: ScorerContext, pairs: pl.DataFrame, seed: int) -> None:
    folder, events = context.folder, context.events
    pairs = pairs.unique(maintain_order=True)
    if pairs.height < _FEWEST_PAIRS:
        events.warning(
            f"{pairs.height} pairs are too few to train the scorer, which needs {_FEWEST_PAIRS}: "
            "every pair is let through"
        )
        _save(None, folder)
        return

    vocabulary = Vocabulary(pl.Series(dtype=pl.String), _STEM_LETTERS[_FORMAT]).extended(pairs)
    blank = [Lexicon.blank(vocabulary.size)] * _FOLDS
    folds = _folds(pairs)
    generator = np.random.default_rng(seed)
    lexicons, real, noise = [], [], []
    for fold, lexicon in enumerate(cross_fit(pairs, vocabulary, folds, blank)):
        unseen = generator.permutation(np.flatnonzero(folds == fold))
        examples = pairs[unseen[:_MOST_CLASSIFIER_PAIRS_PER_FOLD]]
        lexicons.append(lexicon)
        real += _features(examples, vocabulary, lexicon)
        noise += _features(_noise(examples), vocabulary, lexicon)
        events.progress("training lexicons", fold + 1, _FOLDS)
    classifier = _fit(np.concatenate(real), np.concatenate(noise), seed)
    _save(_Model(vocabulary, lexicons, classifier), folder)


def score(context: ScorerContext, frames: Iterable[pl.DataFrame]) -> Iterator[list[float]]:
    model = _load(context.folder)
    if model and context.unseen is not None and context.unseen.height:
        model = _adapted(model, context.unseen.unique(maintain_order=True))
    if not model:
        return ([1.0] * pairs.height for pairs in frames)
    return (s.tolist() for s in in_order(functools.partial(_score, model), frames, context.cores))


def _adapted(model: _Model, pairs: pl.DataFrame) -> _Model:
    """Returns the model with lexicons that have learned from these pairs as well."""
    vocabulary = model.vocabulary.extended(pairs)
    starts = [lexicon.widened(vocabulary.size) for lexicon in model.lexicons]
    lexicons = cross_fit(pairs, vocabulary, _folds(pairs), starts)
    return _Model(vocabulary, list(lexicons), model.classifier)


def _score(model: _Model, pairs: pl.DataFrame) -> Floats:
    scores = np.empty(pairs.height)
    folds = _folds(pairs)
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        values = np.concatenate(_features(pairs[rows], model.vocabulary, model.lexicons[fold]))
        scores[rows] = model.classifier.predict(values)
    return scores


def _folds(pairs: pl.DataFrame) -> Integers:
    return (near_duplicate_hashes(pairs["src"], seed=_FOLDS) % _FOLDS).astype(np.int64)


def _features(pairs: pl.DataFrame, vocabulary: Vocabulary, lexicon: Lexicon) -> list[Floats]:
    text = sum(pairs[side].str.len_bytes().sum() for side in ("src", "trg"))
    size = max(_LEAST_PAIRS_AT_ONCE, int(pairs.height * _BYTES_AT_ONCE / (text + 1)))
    return [features(part, vocabulary, lexicon) for part in pairs.iter_slices(size)]


def _noise(shuffled: pl.DataFrame) -> pl.DataFrame:
    """Each source with another's target: once at random, and once one of about its length.

    Some of the longer pairs also come untranslated, and with half of the target missing.
    """
    by_length = shuffled.sort(pl.col("trg").str.len_chars(), maintain_order=True)
    shifted = (part.with_columns(pl.col("trg").shift()) for part in (shuffled, by_length))
    longer = shuffled.filter(pl.col("src").str.len_chars() > _LONGER).gather_every(_RARER)
    copied = longer.with_columns(trg="src")
    halved = longer.with_columns(pl.col("trg").str.head(pl.col("trg").str.len_chars() // 2))
    return pl.concat([*shifted, copied, halved]).drop_nulls()


def _fit(real: Floats, noise: Floats, seed: int) -> Perceptron:
    """The "real" pairs hold noise too. Each counts as real only as far as it looks so.

    Logistic regression judges that, because it is too simple to learn the noise by heart.
    """
    examples = np.concatenate([real, noise])
    labels = np.concatenate([np.ones(len(real)), np.zeros(len(noise))])
    noise_weights = np.full(len(noise), _NOISE_SHARE / (1 - _NOISE_SHARE) * len(real) / len(noise))
    belief = np.ones(len(real))
    for _ in range(_WEIGHING_ROUNDS):
        coefficients = logistic.fit(examples, labels, np.concatenate([belief, noise_weights]))
        belief = logistic.predict(coefficients, real)
    return perceptron.fit(examples, labels, np.concatenate([belief, noise_weights]), seed)


def _save(model: _Model | None, folder: Path) -> None:
    description: dict[str, object] = {"format": _FORMAT, "trained": model is not None}
    if model:
        description |= {
            "classifier": {k: v.round(6).tolist() for k, v in asdict(model.classifier).items()},
            "vocabulary": model.vocabulary.words.to_list(),
        }
        for fold, lexicon in enumerate(model.lexicons):
            arrays = {name: np.ascontiguousarray(a) for name, a in asdict(lexicon).items()}
            save_file(arrays, folder / f"lexicon-{fold}.safetensors")
    (folder / "scorer.json").write_text(json.dumps(description))


def _load(folder: Path) -> _Model | None:
    description = json.loads((folder / "scorer.json").read_text())
    versioned.check(description["format"], _FORMAT, "scorer.json")
    if not description["trained"]:
        return None
    if description["format"] == 1:
        linear = np.array(description["coefficients"])
        classifier = Perceptron(linear, np.zeros((len(linear), 0)), np.zeros(0))
    else:
        classifier = Perceptron(**{k: np.array(v) for k, v in description["classifier"].items()})
    words = pl.Series(description["vocabulary"], dtype=pl.String)
    return _Model(
        Vocabulary(words, _STEM_LETTERS[description["format"]]),
        [Lexicon(**load_file(folder / f"lexicon-{fold}.safetensors")) for fold in range(_FOLDS)],
        classifier,
    )
