"""The gate cannot pass for lack of sentences, and does not fail a model for its seed."""

import numpy as np
import pytest

from mtgraph.config import measures
from mtgraph.metrics import gate, significance
from mtgraph.metrics.measured import Measured
from mtgraph.metrics.measures.base import TestSet as References
from mtgraph.metrics.measuring import identity

TOLERANCES = {"chrf": 0.5}


@pytest.fixture(autouse=True)
def _few_trials(monkeypatch):
    monkeypatch.setattr(significance, "TRIALS", 200)


def system(scores):
    """Has exactly these sentence scores: of 100 n-grams of each order, so many match."""
    rows = np.array([[100, 100, score] * 6 for score in scores], float)
    return Measured({"chrf": rows}, {"chrf": ""}, "the same")


def trial(sentences, drop, seed=0, name="set", **more):
    """Two systems that differ by exactly this drop, and by 12 chrF from sentence to sentence."""
    noise = np.random.default_rng(seed).normal(0, 12, sentences)
    before = np.full(sentences, 50.0)
    return gate.Trial(name, system(before - drop + noise - noise.mean()), system(before), **more)


def decide(*trials, **options):
    rule = {"seed_spread": measures.SEED_SPREAD, "large_drops": measures.large_drops(TOLERANCES)}
    return gate.decide("model", trials, TOLERANCES, measures.LEVEL, **rule | options)


@pytest.mark.parametrize("sentences", [1, 2, 8, 30])
def test_a_small_set_does_not_pass_and_the_size_that_it_asks_for_does(sentences):
    verdict = decide(trial(sentences, 0.1))
    [check] = verdict.failures
    assert verdict.lacks_evidence
    assert f"that takes about {check.sentences_needed} sentences" in check.finding
    assert 100 < check.sentences_needed < 400
    assert decide(trial(check.sentences_needed, 0.1)).passed


@pytest.mark.parametrize("sentences", [1, 8, 50, 200, 2000])
def test_no_drop_of_three_passes_at_any_size(sentences):
    assert not any(decide(trial(sentences, 3, seed)).passed for seed in range(3))


def test_a_clear_gain_needs_few_sentences():
    assert decide(trial(8, -20)).passed


def test_only_the_same_model_passes_on_a_few_equal_translations():
    equal = gate.Trial("set", system([50] * 5), system([50] * 5))
    assert decide(equal).passed
    assert decide(equal, has_other_weights=True).lacks_evidence


def test_a_small_set_is_excused_by_a_large_one_unless_it_points_to_a_large_drop():
    large = trial(500, 0)
    verdict = decide(trial(8, 1, name="small"), large)
    assert (verdict.passed, [check.dataset for check in verdict.excused]) == (True, ["small"])
    assert [check.dataset for check in decide(trial(8, 6, name="small"), large).failures] == [
        "small"
    ]


def test_the_seed_explains_a_small_drop_everywhere_but_not_a_fault_in_a_few_sentences():
    retrained = trial(5000, 0.8)
    assert decide(retrained).passed
    assert not decide(retrained, seed_spread={}).passed
    assert not decide(gate.Trial("set", system([0] * 16 + [50] * 984), system([50] * 1000))).passed


def test_sentences_that_the_baseline_trained_on_are_not_compared():
    memorised = system([100] * 100 + [50] * 100), system([50] * 200)
    assert not decide(gate.Trial("set", *reversed(memorised))).passed
    [check] = decide(gate.Trial("set", *reversed(memorised), unfair_rows=range(100))).checks
    assert (check.passed, check.baseline, check.sentences, check.left_out) == (True, 50, 100, 100)

    [check] = decide(gate.Trial("set", *memorised, unfair_rows=range(200))).failures
    assert check.finding.startswith("nothing can be compared")


def test_an_identity_follows_the_sentences_and_not_their_order():
    def of(sources, *references):
        return identity(References("de", references, sources))["dataset-id"]

    assert of("ab", "xy") == of("ba", "yx")
    assert len({of("ab", "xy"), of("ab", "yx"), of("a", "x"), of("ab", "xy", "xz")}) == 4
