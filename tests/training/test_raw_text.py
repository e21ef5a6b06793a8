"""What a model needs in order to run in an engine that neither masks nor normalises."""

import random
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.corpus import literals
from mtgraph.corpus.modifiers import training_copies
from mtgraph.models.tokenizers import vocabulary_training
from mtgraph.models.tokenizers.slots import SLOTS
from mtgraph.models.tokenizers.vocabulary import Vocabulary
from mtgraph.text import messages
from mtgraph.training.data.tokens import TokenizedData
from support import aligning

WITH_URL = ("See https://example.org now.", "Siehe jetzt https://example.org.")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return aligning.tokenized(
        tmp_path_factory.mktemp("raw"), [*[WITH_URL] * 20, *aligning.pairs(100)]
    )


@pytest.fixture(scope="module")
def vocabulary(folder):
    return Vocabulary(folder / "start/vocab.spm")


@pytest.mark.parametrize(
    ("raw", "normal"),
    [
        ("\ta\t\u00a0b\u202fc\u3000d\u2028e ", "a b c d e"),
        ("\ufeffsoft\u00adly\u200b\x07\u200e", "softly"),
        ("e\u0302\u0323 \u00ea\u0323 \u1112\u1161\u11ab \u212b", "ệ ệ 한 Å"),
        *[(kept, kept) for kept in ("好，（好）？… m² ½ ﬁ ™", "می\u200cروم", f"{SLOTS[0]} a")],
    ],
)
def test_the_vocabulary_evens_out_spaces_and_accents_and_nothing_else(vocabulary, raw, normal):
    [ids] = vocabulary.encode([raw])
    assert vocabulary.decode(ids) == vocabulary.text_of(ids) == normal
    assert vocabulary.encode([normal]) == [ids]


@given(st.text(st.characters(categories=["Lu", "Ll", "Lo", "Nd", "Po"], max_codepoint=0xD7A3)))
def test_decomposed_text_is_cut_like_composed_text(vocabulary, text):
    forms = [unicodedata.normalize(form, text) for form in ("NFC", "NFD")]
    ids = vocabulary.encode(forms)
    assert ids[0] == ids[1]
    assert vocabulary.decode(ids[0]) == forms[0]


def test_a_normalising_vocabulary_is_reproducible_even_when_it_must_grow():
    text = [side for pair in aligning.pairs(20) for side in pair]
    first, second = (vocabulary_training.train(text, 10, 1, normalizes=True) for _ in range(2))
    assert first == second != vocabulary_training.train(text, 10, 1)


def test_a_pair_that_masking_changes_is_learned_both_ways(folder, vocabulary):
    corpus = TokenizedData.load(folder / "tokens").training
    masked, raw = (tuple(vocabulary.decode(ids.tolist()) for ids in corpus.pair(n)) for n in (0, 1))
    assert masked == tuple(side.replace("https://example.org", SLOTS[0]) for side in WITH_URL)
    assert raw == WITH_URL
    assert len(corpus) == 2 * 20 + 100
    assert "/" in vocabulary.pieces()


@pytest.mark.parametrize("seed", range(5))
def test_noise_adds_only_its_line_and_inline_noise_one_word(seed):
    pair = ("A dog runs.", "Ein Hund rennt.")
    [(source, target)] = training_copies(pair, "noise", seed)
    assert source == target
    [copy] = training_copies(pair, "inline-noise", seed)
    added = [set(new.split()) - set(old.split()) for new, old in zip(copy, pair, strict=True)]
    assert len(added[0]) == 1
    assert added[0] == added[1]


def test_a_literal_is_the_same_on_both_sides_and_leaves_the_rest_alone():
    pair = ("Buy 12 pears and 1 fig for %1$s.", "Kaufe für %1$s 1 Feige und 12 Birnen.")
    renumbered = 0
    for seed in range(200):
        [copy] = training_copies(pair, "literals", seed)
        if copy[0] == copy[1]:
            continue
        words = [[side[:-1].split() for side in each] for each in (copy, pair)]
        added = [sorted(set(new) - set(old)) for new, old in zip(*words, strict=True)]
        assert added[0] == added[1]
        assert all(side.endswith(".") and "%1$s" in side and " 1 " in side for side in copy)
    for seed in range(200):
        [(source, target)] = training_copies(("23 of 3", "3 von 23"), "literals", seed)
        if numbers := re.fullmatch(r"(\d3) of (\d3)", source):
            renumbered += 1
            assert target == f"{numbers[2]} von {numbers[1]}"
    assert 70 < renumbered < 130


def test_numbers_stay_where_the_sides_disagree_on_them():
    renumber = literals.renumbering(("at 3 pm, room 25", "um 15 Uhr, Raum 25"), random.Random(0))
    assert renumber("at 3 pm, room 25") == "at 3 pm, room 25"


def test_a_made_up_address_is_one_that_masking_knows():
    made = [literals.invent("A dog runs.", random.Random(seed)) for seed in range(300)]
    addresses = [literal for literal in made if re.search("[a-z]", literal)]
    spans = [messages.read(address).spans for address in addresses]
    assert [[span.text for span in own] for own in spans] == [[address] for address in addresses]
    assert {own[0].kind for own in spans} == {messages.Kind.URL, messages.Kind.EMAIL}
    assert 0 < len(addresses) < len(made)
