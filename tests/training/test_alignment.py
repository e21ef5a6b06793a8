"""The built-in aligner, the stored alignments and the shortlist."""

import itertools
import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.config.settings import shortlist as shortlist_settings
from mtgraph.errors import DataError
from mtgraph.models.formats.shortlist import Shortlist
from mtgraph.models.tokenizers.vocabulary import EOS, Vocabularies
from mtgraph.steps import shortlist as shortlist_step
from mtgraph.training.alignment import blocks, builtin, hmm, shortlist, symmetrization
from mtgraph.training.alignment.base import DirectedLinks
from mtgraph.training.alignment.words import WordSplitter
from mtgraph.training.data.alignments import UNALIGNED, Alignments
from mtgraph.training.data.tokens import Segments, TokenizedData
from support import aligning

ODD_PAIRS = [
    ("\u200b", "nothing"),
    ("nothing", "\u200b"),
    ("alpha beta 2048", "beta 2048 alpha"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    corpus = [*ODD_PAIRS, *aligning.pairs(600)]
    return aligning.aligned(aligning.tokenized(tmp_path_factory.mktemp("aligned"), corpus))


def segments(lists):
    ids = np.array(list(itertools.chain(*lists)), np.int32)
    return Segments(ids, np.array(list(map(len, lists)), np.int64))


def test_moved_words_are_linked_and_a_particle_mostly_is_not(folder):
    linked = aligning.linked_words(folder)
    assert aligning.share_right(linked) > 0.99
    particles = [s for pair in linked for t, s in pair if t == aligning.PARTICLE]
    assert particles.count(None) > 0.8 * len(particles)
    sources = [source for pair in linked for _, source in pair]
    share = round(1 - sources.count(None) / len(sources), 4)
    assert json.loads((folder / "stats.json").read_text()) == {"pairs": 603, "aligned-share": share}


def test_words_that_occur_once_follow_their_copies_piece_by_piece(folder):
    no_source, no_target, *_ = aligning.linked_words(folder)
    assert (set(no_source), no_target) == ({("nothing", None)}, [])
    corpus = TokenizedData.load(folder / "tokens").training
    source, target = corpus.pair(2)
    links = Alignments.load(folder / "alignments", corpus).of_pair(2)
    assert source[links].tolist() == target.tolist()
    assert sorted(links) == list(range(len(source)))


def test_copies_in_capitals_align_with_split_vocabularies(tmp_path):
    aligning.tokenized(tmp_path, aligning.pairs(300), 330, split=True, augment={"upper": 0.03})
    linked = aligning.linked_words(aligning.aligned(tmp_path))
    assert aligning.share_right([pair for pair in linked if pair[0][0].isupper()]) > 0.95


def test_blocks_are_even_and_their_links_do_not_depend_on_the_threads(
    folder, tmp_path, monkeypatch
):
    sizes, align = [], builtin.align
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 70_000)
    monkeypatch.setattr(blocks, "_PAIRS_AT_ONCE", 100)
    monkeypatch.setattr(builtin, "align", lambda *a: sizes.append(len(a[0].lengths)) or align(*a))
    one = aligning.aligned(folder, tmp_path / "one")
    assert len(sizes) > 1
    assert max(sizes) < 1.3 * min(sizes)
    three = aligning.aligned(folder, tmp_path / "three", threads=3)
    assert (one / "alignments/links").read_bytes() == (three / "alignments/links").read_bytes()
    assert aligning.share_right(aligning.linked_words(folder, one)) > 0.97


def test_words_ignore_case_and_end_at_signs_and_at_unspaced_characters(folder):
    vocabulary, numbers = Vocabularies.load(folder / "start").src, {}
    pieces = segments(vocabulary.encode(["Über, ÜBER (x2)", "", "猫が好き über"]))
    words = WordSplitter(vocabulary).split(pieces, numbers)
    spelt = {number: word for word, number in numbers.items()}
    assert [spelt[n] for n in words.segments.ids] == [
        *["über", ",", "über", "(", "x2", ")", "猫", "が", "好", "き", "über"]
    ]
    assert words.segments.lengths.tolist() == [6, 0, 5]
    assert words.sizes.sum() == len(pieces.ids) - 3


def test_the_posteriors_are_those_of_a_sum_over_all_paths():
    steps, states, jumps = 3, 4, hmm.Jumps()
    generator = np.random.default_rng(0)
    is_state = np.array([[0, 1, 1, 0]], np.float32)
    emitted = generator.random((steps, 1, states), np.float32) * is_state
    unaligned = generator.random((steps, 1), np.float32)
    moves = jumps.matrix(states) * is_state
    moves *= (1 - hmm.UNALIGNED_CHANCE) / moves.sum(axis=1, keepdims=True)
    expected = np.zeros((steps, states))
    for path in itertools.product(range(3), repeat=steps):  # 0 stands for an unaligned word
        chance, position = 1.0, 0
        for step, state in enumerate(path):
            unlinked = hmm.UNALIGNED_CHANCE * unaligned[step, 0]
            chance *= moves[position, state] * emitted[step, 0, state] if state else unlinked
            position = state or position
        expected[range(steps), path] += chance
    expected *= is_state / expected[0].sum()
    assert np.allclose(hmm.posteriors(emitted, unaligned, is_state, jumps)[:, 0], expected)


def test_agreed_links_grow_into_compounds_and_a_lone_link_to_a_taken_word_is_dropped():
    source, target = segments([[1, 2, 3, 4]]), segments([[5, 6, 7, 8, 9]])
    links = DirectedLinks(np.array([0, 0, 1, UNALIGNED]), np.array([1, 2, 2, 3, 0]))
    first, last = symmetrization.source_spans(links, source, target)
    assert list(zip(first, last, strict=True)) == [(0, 1), (2, 2), (2, 2), (3, 3), (-1, -1)]


@given(st.lists(st.tuples(*[st.lists(st.integers(1, 6), max_size=7)] * 2), min_size=1, max_size=5))
def test_every_link_stays_within_its_pair(pairs):
    source, target = map(segments, zip(*pairs, strict=True))
    first, last = symmetrization.source_spans(builtin.align(source, target, None), source, target)
    starts, lengths = target.spread(source.starts), target.spread(source.lengths)
    is_inside = (starts <= first) & (first <= last) & (last < starts + lengths)
    assert (is_inside | ((first == UNALIGNED) & (last == UNALIGNED))).all()


def test_alignments_of_another_corpus_or_a_later_format_are_refused(folder, tmp_path):
    data = TokenizedData.load(folder / "tokens")
    with pytest.raises(DataError, match=r"aligns 603 pairs .* but the training set has 40"):
        Alignments.load(folder / "alignments", data.validation)
    (tmp_path / "alignments.json").write_text('{"format": 2}')
    with pytest.raises(DataError, match="has format 2; upgrade mtgraph"):
        Alignments.load(tmp_path, data.training)


def test_the_shortlist_allows_translations_copies_and_unaligned_pieces(folder, tmp_path):
    shortlist_step.run(shortlist_settings.Settings("en", "de"), aligning.job(folder, tmp_path))
    made, pieces = (
        Shortlist.load(tmp_path / "shortlist.bin"),
        Vocabularies.load(folder / "start").src,
    )
    assert len(made) == len(pieces)
    assert all(id_ in made.targets(id_) for id_ in range(made.first, len(pieces)))
    assert set(pieces.encode([aligning.PARTICLE])[0]) - {EOS} <= set(made.targets(EOS))
    stats = json.loads((tmp_path / "stats.json").read_text())
    assert stats["coverage"] == 1
    assert len(made.targets(EOS)) < stats["mean-pieces"] < len(pieces) - 10


def test_the_shortlist_keeps_the_commonest_translations_in_bounded_memory(folder, monkeypatch):
    monkeypatch.setattr(shortlist, "BEST", 1)
    monkeypatch.setattr(shortlist, "_PAIRS_AT_ONCE", 250)
    corpus, pieces = (
        TokenizedData.load(folder / "tokens").training,
        Vocabularies.load(folder / "start"),
    )
    alignments, counts = Alignments.load(folder / "alignments", corpus), {}
    for row in range(len(corpus)):
        source, target = corpus.pair(row)
        for link, piece in zip(alignments.of_pair(row), target, strict=True):
            counts.setdefault(source[link], Counter())[piece] += 1
    del counts[EOS]
    expected = {s: {s, min(own, key=lambda t: (-own[t], t))} for s, own in counts.items()}
    made = shortlist.build(corpus, alignments, pieces)
    assert {source: set(made.targets(source)) for source in counts} == expected

    monkeypatch.setattr(shortlist, "_MOST_ENTRIES", 10)
    pruned = shortlist.build(corpus, alignments, pieces)
    clear = [s for s, own in counts.items() if max(own.values()) > 0.8 * own.total() > 8]
    assert len(clear) > 10
    assert all(set(pruned.targets(source)) == expected[source] for source in clear)
