"""The measure `lost-numbers`, the reward that shares it, and measures in other scripts."""

from types import SimpleNamespace

import pytest

from mtgraph.config import measures
from mtgraph.metrics import measuring
from mtgraph.metrics.measures import base
from mtgraph.training.rl.rewards import numbers as reward
from mtgraph.training.rl.rewards.base import Hypothesis


def measured(rows, trg="de", src=None, metrics=()):
    sources, references, translations = zip(*rows, strict=True)
    return measuring.measure(translations, base.TestSet(trg, [references], sources, src), metrics)


def faults(rows, **languages):
    found = measured(rows, **languages)
    faults = measures.FAULTS.keys() & found.statistics.keys()
    return {name: found.score(name) for name in faults if found.score(name)}


@pytest.mark.parametrize("src", [None, "en"])
@pytest.mark.parametrize(
    ("source", "reference", "translation"),
    [
        ("It came to 471.36 euros.", "Es waren 471,36 Euro.", "Es waren 47,36 Euro."),
        ("We had 3,400,918 visits.", "Es gab 3.400.918 Besuche.", "Es gab 3.400.98 Besuche."),
        ("Take 5 mg.", "Nehmen Sie 5 mg.", "Nehmen Sie 500 mg."),
        ("Take 5 mg.", "Nehmen Sie fünf mg.", "Nehmen Sie 500 mg."),
        ("It seats 12,000 people.", "Er fasst 12.000 Leute.", "Er fasst 1.200 Leute."),
        ("12,000", "12.000", "12"),
        ("12", "12", "12 12"),
        ("It costs $40.", "Es kostet 40 Dollar.", "Es kostet 40 Euro."),
    ],
)
def test_a_wrong_number_is_one_fault(source, reference, translation, src):
    rows = [(source, reference, translation), ("13", "13", "13"), ("Yes", "Ja", "Ja")]
    assert faults(rows, src=src) == {"lost-numbers": 50}


def test_the_language_of_the_source_is_found_and_signed():
    row = ("Die Stadt hat 1,2 Milliarden für 1.500 Wohnungen ausgegeben.", "1.2 billion for 1,500")
    found = measured([(*row, "1,200 million for 1500"), (*row, "1.2 million for 1,500")], "en")
    assert found.statistics["lost-numbers"][:, 0].tolist() == [0, 1]
    assert found.signatures["lost-numbers"] == "lost-numbers:2|src:de"


def test_digits_in_variables_and_addresses_are_not_numbers():
    source = "Move %1$s to https://a.org/2019"
    assert measured([(source, source, "Nein")]).statistics["lost-numbers"].tolist() == [[0, 0]]


def test_the_reward_is_the_share_of_wrong_numbers():
    penalty = reward.create(SimpleNamespace(settings=SimpleNamespace(src="en", trg="de")))
    translations = ["5 mg für 1200", "500 mg für 1.200", "5 5 mg für 1.200", "mg"]
    hypotheses = [Hypothesis("5 mg for 1,200", None, text) for text in translations]
    assert penalty(hypotheses) == [0, -0.5, -0.5, -1]


def test_ter_counts_characters_in_thai_as_bleu_does():
    reference = "วันนี้อากาศดีมาก"
    found = measured([("x", reference, reference[:-1] + "ย")], "th", metrics=["ter", "bleu"])
    assert found.score("ter") == pytest.approx(100 / len(reference))
    assert all("|tok:char|" in found.signatures[name] for name in ("ter", "bleu"))


def test_serbian_is_held_to_the_script_of_cyrillic_references():
    latin, cyrillic = "Deca se igraju u bašti iza kuće.", "Деца се играју у башти иза куће."
    assert faults([("x", cyrillic, latin)], trg="sr") == {"wrong-language": 100}
    assert faults([("x", latin, latin)], trg="sr") == {}
