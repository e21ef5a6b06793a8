import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.config.schema import ROOT
from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.settings.clean import Rules
from mtgraph.corpus.formats import aligned
from mtgraph.corpus.frames import frame_of
from mtgraph.events import Events
from mtgraph.filters.cleaner import Cleaner
from mtgraph.filters.hash_index import HashIndex
from mtgraph.filters.held_out import Candidates
from mtgraph.filters.normalize import normalize_lines, normalize_pairs
from mtgraph.filters.scorers import builtin
from mtgraph.filters.scorers.base import Bench
from support import toy


def cleaner(trg="de"):
    config = ROOT({"experiment": {"src": "en", "trg": trg}, "datasets": {"train": ["x"]}})
    return Cleaner(msgspec.convert(config["experiment"]["clean"], Rules), LanguagePair("en", trg))


def test_normalisation_mends_spacing_and_composes():
    assert normalize_lines(["\ufeff a\t\tb\u2028c\x00 e\u0301 "]) == ["a b c é"]


@pytest.mark.parametrize("text", ["می\u200cخواهم", "Voilà\u202f!", "किताबें", "全角\u3000空白", "x²"])
def test_normalisation_leaves_spelling_alone(text):
    assert normalize_lines([text]) == [text]


@given(st.text() | st.text("e\u0301 \u00a0\u00ad\r\x1f"))
def test_normalised_text_is_one_line_and_stays_as_it_is(text):
    [once] = normalize_lines([text])
    assert len(once.splitlines()) <= 1
    assert normalize_lines([once]) == [once]


@pytest.mark.parametrize(
    ("src", "trg", "rule"),
    [
        ("Hello", "", "empty"),
        ("Size", "Gr\ufffd\ufffde", "broken-characters"),
        ("word " * 151, "Wort " * 151, "too-long"),
        ("Yes.", "Das ist ein viel längerer Satz als der andere.", "length-ratio"),
        ("12:30 | 14:45 | 16:00 h", "12:30 | 14:45 | 16:00 Uhr", "few-letters"),
        ("This was never translated at all.", "This was never translated at all.", "untranslated"),
        (
            "The children are playing in the garden.",
            "Les enfants jouent dans le jardin de la maison.",
            "wrong-language",
        ),
    ],
)
def test_each_rule_drops_and_counts(src, trg, rule):
    good = [("OK", "OK"), ("Page 3", "Seite 3"), *toy.pairs(20)]
    rules = cleaner()
    assert rules.filter(normalize_pairs(frame_of([(src, trg), *good]))).rows() == good
    assert {name: count for name, count in rules.dropped.items() if count} == {rule: 1}


def test_an_unknown_language_is_unchecked_rather_than_dropped():
    rules = cleaner("gsw")
    pair = ("The children are playing in the garden.", "D Chind sind im Garte am Spiile gsi.")
    assert rules.filter(frame_of([pair])).rows() == [pair]
    assert rules.unchecked_languages == ["gsw"]


@pytest.mark.parametrize("language", ["de", "hi", "ja", "no", "ru", "zh"])
def test_good_news_text_is_kept(public_data, language):
    pairs = ntrex(public_data, language)
    assert cleaner(language).filter(normalize_pairs(frame_of(pairs))).height >= 0.98 * len(pairs)


def held_out(pairs, role="test", seed=1, max_pairs=1000):
    candidates = Candidates(seed, max_pairs)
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
    return list(aligned.read(public_data / "ntrex/news.en", public_data / f"ntrex/news.{language}"))


def bench(folder):
    return Bench(LanguagePair("en", "de"), folder, folder, None, 0, Events(folder / "events"))


def scores_of(pairs, tmp_path):
    builtin.train(bench(tmp_path), frame_of(pairs), 1)
    return np.array(next(builtin.score(bench(tmp_path), [frame_of(pairs)])))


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
        bench(tmp_path), [frame_of([(nonsense[0], nonsense[1].replace("o", "u"))])]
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
    assert [np.isfinite(scores).sum() for scores in builtin.score(bench(tmp_path), odd)] == [
        1,
        1,
        0,
    ]
