"""Tags and format placeholders come back intact, whatever the model makes of them."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.inference import masking
from mtgraph.metrics.measures.lost_placeholders import lost_placeholders
from mtgraph.text import placeholders

KINDS = ["%s", "%1$d", "%(name)s", "{0}", "{{ user.name }}", "${id}", "<b>", "</b>", '<a href="x">']


def found(text):
    return [match[0] for match in placeholders.find(text)]


def test_each_kind_is_found():
    assert found(" and ".join(KINDS)) == KINDS


@pytest.mark.parametrize("text", ["100% sure", "100%ig", "a < b > c", "http://a.test/b%20d", "%%s"])
def test_prose_is_left_alone(text):
    assert found(text) == []


def test_a_target_gets_the_slots_of_its_source():
    [(src, trg)] = masking.mask_pairs([("Move %(a)s to %(b)s", "Nach %(b)s kommt %(a)s")])
    first, second = masking.SLOTS[:2]
    assert (src, trg) == (f"Move {first} to {second}", f"Nach {second} kommt {first}")
    assert masking.unmask(trg, src, ["%(a)s", "%(b)s"]) == "Nach %(b)s kommt %(a)s"


@given(
    st.lists(st.sampled_from([*KINDS, "word"]), max_size=12).map(" ".join),
    st.lists(st.sampled_from([*masking.SLOTS[:5], "Wort"])).map(" ".join),
)
def test_each_comes_back_once_whatever_the_model_says(source, said):
    masked, originals = masking.mask(source)
    assert Counter(found(masking.unmask(said, masked, originals))) == Counter(found(source))


@given(
    st.lists(st.sampled_from([*KINDS[:7], "%1", "word"]), max_size=12).map(" ".join),
    st.lists(st.sampled_from([*masking.SLOTS[:5], "sprache", "3", " "])).map("".join),
)
def test_none_counts_as_lost_for_touching_a_word(source, said):
    masked, originals = masking.mask(source)
    assert lost_placeholders(source, masking.unmask(said, masked, originals)) == 0


@pytest.mark.parametrize("said", ["%s", "{0} %%s", "%s {{0}}", "%d {0}", "% s {0}"])
def test_one_that_is_missing_escaped_or_misspelt_counts_as_lost(said):
    assert lost_placeholders("%s of {0}", said) == 0.5


@given(st.lists(st.sampled_from([*KINDS, *"%{}$<>s1 "])).map("".join))
def test_a_copy_loses_none(source):
    assert lost_placeholders(source, source) == 0
