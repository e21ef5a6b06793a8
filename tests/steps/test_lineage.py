"""What is known of an earlier model's data, and what a later one is compared on."""

import json

import pytest

from mtgraph.config.reading.document import Document
from mtgraph.config.settings import earlier_data as fetching
from mtgraph.config.settings import lineage as files
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError, UsageError
from mtgraph.filters.lineage import Lineage
from mtgraph.plan.experiment import experiment_of
from mtgraph.plan.load import validate
from mtgraph.steps import earlier_data, lineage
from support import toy
from support.earlier_models import PAIR, job_in, published

TRAINING, TEST, OTHER_TEST = toy.pairs(100), toy.pairs(20, 100), toy.pairs(10, 200)


def recorded(folder, training, test, **earlier):
    """Runs the step for a model with this data, and returns its output folder."""
    job = job_in(folder)
    Corpus(job.inputs / "sources.zst", job.scratch / "targets.zst").write(training)
    Corpus.at(job.inputs, PAIR, "test-0").write(test)
    for role, outputs in earlier.items():
        (job.inputs / role).symlink_to(outputs)
    lineage.run(files.Settings("en", "de", [folder.name], True, "start" in earlier, True), job)
    return job.outputs


def compared_on(outputs):
    comparison = json.loads((outputs / files.COMPARISON).read_text())
    return list(Corpus.at(outputs, PAIR, files.EARLIER_TESTS)), comparison


def fetched(folder, shelf, pair=("en", "de"), needs_corpus=False):
    job = job_in(folder)
    earlier_data.run(
        fetching.Settings(*pair, f"file://{shelf}@v1", {}, None, [], True, needs_corpus), job
    )
    return job.outputs


def test_the_baselines_set_loses_what_the_model_or_its_start_trained_on(tmp_path):
    baseline = recorded(tmp_path / "old", TRAINING, TEST)
    start = recorded(tmp_path / "start", TEST[:3], OTHER_TEST)
    corrected = [(src.upper().rstrip("."), "Anders.") for src, _ in TEST[3:5]]
    own = [TRAINING[0], *OTHER_TEST, TEST[0]]
    new = recorded(tmp_path / "new", corrected, own, baseline=baseline, start=start)
    pairs, comparison = compared_on(new)
    assert pairs == TEST[5:]
    assert comparison["earlier-sets"] == [{"name": "old", "pairs": 15, "trained-on": 5}]
    assert comparison["overlaps"] == [{"with-baseline": [0], "with-candidate": [11]}]


def test_a_set_is_handed_down_the_generations_unless_a_later_one_holds_it(tmp_path):
    first = recorded(tmp_path / "first", TRAINING, TEST)
    tuned = recorded(tmp_path / "tuned", TRAINING[:5], OTHER_TEST, start=first)
    assert (tuned / files.SEEN).stat().st_size == 8 * len(TRAINING)
    assert compared_on(recorded(tmp_path / "third", [], OTHER_TEST, baseline=tuned))[0] == TEST

    grown = recorded(tmp_path / "grown", TRAINING, TEST + OTHER_TEST, baseline=first)
    assert compared_on(grown)[0] == TEST
    assert [each.name for each in Lineage.load(grown).test_sets()] == ["grown"]


def test_an_old_release_gives_its_data_if_it_has_corpora(tmp_path):
    shelf = published(tmp_path, {"corpus": TRAINING, "devtest": OTHER_TEST, "test-0": TEST})
    baseline = fetched(tmp_path / "fetched", shelf, needs_corpus=True)
    assert list(Corpus.at(baseline, PAIR)) == TRAINING
    pairs, comparison = compared_on(recorded(tmp_path / "new", [], TRAINING[:2], baseline=baseline))
    assert (pairs, comparison["earlier-sets"][0]["name"]) == (TEST, "old")
    assert comparison["overlaps"][0]["with-baseline"] == [0, 1]
    assert Lineage.load(fetched(tmp_path / "reversed", shelf, ("de", "en"))).test_sets() == []


def test_an_old_release_without_corpora_is_known_to_be_unknown(tmp_path):
    shelf = published(tmp_path, {})
    baseline = fetched(tmp_path / "fetched", shelf)
    pairs, comparison = compared_on(recorded(tmp_path / "new", TRAINING, TEST, baseline=baseline))
    assert (pairs, comparison["knows-baseline"]) == ([], False)
    with pytest.raises(DataError, match=r"published without publish\.corpora"):
        fetched(tmp_path / "for-corrections", shelf, needs_corpus=True)


def evaluation_of(folder, src="en", trg="de", **sections):
    written = {"experiment": {"src": src, "trg": trg}, "datasets": {"train": ["opus_Books/v1"]}}
    return experiment_of(validate(Document("run.yml", written | sections), folder)).evaluation


def test_a_baseline_of_another_pair_is_an_error(tmp_path):
    published(tmp_path, {"corpus": TRAINING, "test-0": TEST})
    assert evaluation_of(tmp_path, gate={"baseline": "shelf"}).baseline_data.test_names == ["old"]
    with pytest.raises(UsageError, match=r"gate\.baseline: this model translates en to de, not de"):
        evaluation_of(tmp_path, "de", "en", gate={"baseline": "shelf"})


@pytest.mark.parametrize(
    ("keys", "expected"),
    [({}, True), ({"corpora": False}, False), ({"corpora": True, "test-sets": False}, False)],
)
def test_test_sets_are_published_unless_the_config_forbids_it(tmp_path, keys, expected):
    found = evaluation_of(tmp_path, publish={"location": "shelf", **keys})
    assert found.publishes_lineage == expected


def test_the_seed_excuses_nothing_under_own_tolerances_or_in_a_tuned_baseline(tmp_path):
    published(tmp_path, {})

    def spread(teacher="nano", **keys):
        gate = {"baseline": "shelf", **keys}
        return evaluation_of(tmp_path, gate=gate, teacher={"model": teacher}).gate.seed_spread

    assert spread() == {"bleu": 0.5, "chrf": 0.5}
    assert spread(tolerances={"chrf": 0.2}) == spread(teacher="shelf") == {}
    assert spread(tolerances={"chrf": 0.2}, **{"seed-spread": {"chrf": 1}}) == {"chrf": 1}
