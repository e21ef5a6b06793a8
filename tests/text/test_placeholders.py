"""The first masking brings placeholders back intact, and the measure of lost ones agrees."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.inference import first_masking
from mtgraph.metrics.measures.lost_placeholders import lost_placeholders
from mtgraph.models.tokenizers.slots import SLOTS

KINDS = ["%s", "%1$d", "%(name)s", "{0}", "{{ user.name }}", "${id}", "<b>", "</b>", '<a href="x">']


def found(text):
    return [match[0] for match in first_masking.find(text)]


def test_each_kind_is_found():
    assert found(" and ".join(KINDS)) == KINDS


@pytest.mark.parametrize("text", ["100% sure", "100%ig", "a < b > c", "http://a.test/b%20d", "%%s"])
def test_prose_is_left_alone(text):
    assert found(text) == []


@given(
    st.lists(st.sampled_from([*KINDS, "word"]), max_size=12).map(" ".join),
    st.lists(st.sampled_from([*SLOTS[:5], "Wort"])).map(" ".join),
)
def test_each_comes_back_once_whatever_the_model_says(source, said):
    masked, originals = first_masking.mask(source)
    assert Counter(found(first_masking.unmask(said, masked, originals))) == Counter(found(source))


@given(
    st.lists(st.sampled_from([*KINDS[:7], "%1", "word"]), max_size=12).map(" ".join),
    st.lists(st.sampled_from([*SLOTS[:5], "sprache", "3", " "])).map("".join),
)
def test_none_counts_as_lost_for_touching_a_word(source, said):
    masked, originals = first_masking.mask(source)
    assert lost_placeholders(source, first_masking.unmask(said, masked, originals)) == 0


@pytest.mark.parametrize("said", ["%s", "{0} %%s", "%s {{0}}", "%d {0}", "% s {0}"])
def test_one_that_is_missing_escaped_or_misspelt_counts_as_lost(said):
    assert lost_placeholders("%s of {0}", said) == 0.5


@given(st.lists(st.sampled_from([*KINDS, *"%{}$<>s1 "])).map("".join))
def test_a_copy_loses_none(source):
    assert lost_placeholders(source, source) == 0
