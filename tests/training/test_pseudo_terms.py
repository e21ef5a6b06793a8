"""The annotations from which a model learns to follow terms."""

import re

from mtgraph.config.settings.base import LanguagePair
from mtgraph.models.tokenizers.slots import SLOTS
from mtgraph.models.tokenizers.term_markers import filled
from mtgraph.training.data.pseudo_terms import with_terms
from support import toy

ANNOTATION = re.compile("[{}{}{}] ([^{}]+). ([^{}]+).".format(*SLOTS[-5:]))
LANGUAGES = LanguagePair("en", "de")


def test_the_target_has_a_marker_for_each_term_that_the_source_is_given():
    pairs = toy.pairs(1200)
    annotated = list(with_terms(LANGUAGES, pairs, seed=1))
    assert annotated == list(with_terms(LANGUAGES, pairs, seed=1))
    assert annotated != list(with_terms(LANGUAGES, pairs, seed=2))
    assert 0.9 < sum(new == old for new, old in zip(annotated, pairs, strict=True)) / 1200 < 0.96

    real, made_up = set(), 0
    for (source, target), original in zip(annotated, pairs, strict=True):
        assert all(source.count(slot) == target.count(slot) for slot in SLOTS[:-2])
        if given := ANNOTATION.findall(source):
            is_real = filled(target, source, [(0, 0, base) for _, base in given]) == original[1]
            real.update(given if is_real else ())
            made_up += not is_real
    assert made_up > 20
    verbs = {pair for pair in real if pair[0] in toy.DOES}
    assert len(verbs & toy.DOES.items()) >= 0.8 * len(verbs) > 0


def test_a_shorter_form_stands_in_for_the_base_form():
    pairs = toy.pairs(2000)
    for row in range(600):
        plural = "s" * (row % 2)
        pairs[row] = f"{pairs[row][0]} zebra{plural}", f"{pairs[row][1]} Zebra{plural}"
    annotated = with_terms(LANGUAGES, pairs, seed=1)
    targets = [t for source, t in annotated if ("zebras", "Zebra") in ANNOTATION.findall(source)]
    assert targets
    assert all(target[-2] in SLOTS and target[-1] == "s" for target in targets)


def test_pairs_that_cannot_be_aligned_pass_unchanged():
    for pairs in ([], [("a " * 600, "b " * 600)], [("!", "?")] * 9):
        assert list(with_terms(LANGUAGES, pairs, seed=1)) == pairs
