"""Cleaning by numbers, currencies and scripts."""

from collections import Counter

import pytest

from mtgraph.config.settings.clean import Settings
from mtgraph.corpus.frames import block_of, frame_of
from mtgraph.filters.cleaner import Cleaner
from mtgraph.plan.load import load


@pytest.fixture
def dropped(project):
    def count(trg, *pairs, **rules):
        (project.folder / "train.tsv").write_text("a\tb\n")
        project.configure(["file_train.tsv"], experiment={"trg": trg, "clean": rules})
        experiment = load(str(project.folder / "run.yml"), []).sections.experiment
        settings = Settings("en", experiment.trg, experiment.clean)
        return +Counter(Cleaner(settings).clean(block_of(frame_of(pairs))).dropped)

    return count


def test_a_changed_currency_is_dropped_and_counted(dropped):
    changed = ("The ferry costs $40 per car.", "Die Fähre kostet 40 Euro pro Auto.")
    assert dropped("de", changed) == {"currencies": 1}
    assert dropped("de", changed, numbers=False) == {}
    assert dropped("de", ("The ferry costs €40 per car.", changed[1])) == {}


def test_cleaning_keeps_what_only_the_strict_measure_doubts(dropped):
    converted = ("They ran 5 miles in 40 minutes.", "Sie liefen 8 km in 40 Minuten.")
    spelled = ("It has 2 doors and five seats.", "Es hat zwei Türen und 5 Sitze.")
    assert dropped("de", converted, spelled) == {}


@pytest.mark.parametrize(
    ("trg", "counts"),
    [("sr-Cyrl", [1, 0]), ("sr@cyrillic", [1, 0]), ("sr-Latn", [0, 1]), ("sr", [0, 0])],
)
def test_serbian_is_held_to_the_script_that_the_config_names(dropped, trg, counts):
    source = "The children are playing in the garden."
    lines = "Deca se igraju u bašti iza kuće.", "Деца се играју у башти иза куће."
    assert [dropped(trg, (source, line))["wrong-language"] for line in lines] == counts


def test_swati_is_not_dropped_for_looking_like_zulu(dropped):
    source = "Today the children are going to school."
    assert dropped("ss", (source, "Namuhla bantfwana baya esikolweni ekuseni kakhulu.")) == {}
    assert dropped("ss", (source, "Namuhla izingane ziya esikoleni ekuseni kakhulu.")) == {}
    french = "Aujourd'hui les enfants vont à l'école très tôt."
    assert dropped("ss", (source, french)) == {"wrong-language": 1}
