import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats import aligned
from mtgraph.corpus.frames import frame_of
from mtgraph.events import Events
from mtgraph.filters.deduplicate import DeduplicationTable
from mtgraph.filters.hash_index import HashIndex
from mtgraph.filters.held_out import HeldOutCandidates
from mtgraph.filters.near_duplicates import near_duplicate_keys
from mtgraph.filters.scorers import builtin
from mtgraph.filters.scorers.base import ScorerContext
from support import toy


def held_out(pairs, role="test", seed=1, max_pairs=1000):
    candidates = HeldOutCandidates(seed, max_pairs)
    for part in frame_of(pairs).iter_slices(300):
        candidates.offer(part)
    return set(candidates.take(role, 0.05).rows())


def test_held_out_pairs_stay_put_as_the_corpus_grows_or_is_reordered():
    pairs = toy.pairs(2000)
    assert held_out(pairs[:1000]) < held_out(pairs) == held_out(pairs[::-1])
    assert 70 < len(held_out(pairs)) < 130
    assert not held_out(pairs) & held_out(pairs, "devtest")
    assert held_out(pairs) != held_out(pairs, seed=2)
    assert len(held_out(pairs, max_pairs=10)) == 10


def ntrex(public_data, language):
    return list(
        aligned.read_files(public_data / "ntrex/news.en", public_data / f"ntrex/news.{language}")
    )


def context(folder):
    return ScorerContext(
        LanguagePair("en", "de"), folder, folder, None, 0, Events(folder / "events")
    )


def scores_of(pairs, tmp_path):
    builtin.train(context(tmp_path), frame_of(pairs), 1)
    return np.array(next(builtin.score(context(tmp_path), [frame_of(pairs)])))


@pytest.mark.slow
@pytest.mark.parametrize("language", ["ja", "zh"])
def test_the_scorer_works_without_spaces(public_data, tmp_path, language):
    pairs, spoilt = toy.misalign(ntrex(public_data, language), 0.1)
    kept, bad = scores_of(pairs, tmp_path) >= 0.5, np.array([pair in spoilt for pair in pairs])
    assert kept[bad].mean() <= 0.1
    assert kept[~bad].mean() >= 0.97


def test_no_pair_is_vouched_for_by_having_been_seen(tmp_path):
    nonsense = ("Zebras juggle quietly beyond Xanadu.", "Kobolde hämmern gestern wegen Quark.")
    scores = scores_of([nonsense] * 50 + toy.pairs(800), tmp_path)
    [[unseen]] = builtin.score(
        context(tmp_path), [frame_of([(nonsense[0], nonsense[1].replace("o", "u"))])]
    )
    assert scores[0] == pytest.approx(unseen)


@given(st.sets(st.integers(0, 2**64 - 1) | st.integers(0, 40)), st.lists(st.integers(0, 40)))
def test_the_hash_index_agrees_with_a_dict(keys, others):
    positions = {key: position for position, key in enumerate(keys, 1)}
    asked = [*keys, *others]
    found = HashIndex(np.array(list(keys), np.uint64)).find(np.array(asked, np.uint64))
    assert found.tolist() == [positions.get(key, 0) for key in asked]


def test_the_scorer_takes_pairs_without_words(tmp_path):
    scores_of(toy.pairs(600), tmp_path)
    odd = [frame_of([("...", "!")]), frame_of([("", "Wort")]), frame_of([])]
    assert [np.isfinite(scores).sum() for scores in builtin.score(context(tmp_path), odd)] == [
        1,
        1,
        0,
    ]


def merged(rows, near=True):
    frames = [pl.DataFrame(rows, ["src", "trg", "score"], orient="row")]
    table = DeduplicationTable(len(rows))
    table.fill(frames, frame_of([]), near)
    table.deduplicate()
    return pl.concat(table.kept_pairs(frames)).rows(), table.dropped_by_reason()


def test_of_near_duplicates_the_better_scored_stays():
    best, other = ("Save all!", "Alle  speichern!", 0.9), ("Save all", "Alles sichern", 0.1)
    rows = [("save all", "alle speichern", 0.6), best, best, other]
    kept, dropped_by_reason = merged(rows)
    assert kept == [best, other]
    assert (dropped_by_reason["duplicate"], dropped_by_reason["near-duplicate"]) == (1, 1)
    assert merged(rows, near=False)[0] == [rows[0], best, other]


@given(st.lists(st.tuples(*[st.text("ab", min_size=1, max_size=2)] * 2), min_size=1))
def test_deduplication_agrees_with_a_dict(pairs):
    rows = [(*pair, 0.5) for pair in pairs]
    assert merged(rows)[0] == list(dict.fromkeys(rows))


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n")) | st.text("aß. $")))
def test_the_quick_twin_key_is_the_plain_one(texts):
    segments = pl.Series(texts, dtype=pl.String)
    plain = segments.str.to_uppercase().str.replace_all(r"[\p{P}\s]", "")
    assert near_duplicate_keys(segments).to_list() == [
        a or b for a, b in zip(plain, texts, strict=True)
    ]
