"""Corrections: how they are merged and weighted, and which training a config gets for them."""

import json

import pytest

from mtgraph.config.reading.document import Document
from mtgraph.config.sections.experiment import HeldOut
from mtgraph.config.settings import merge as merging
from mtgraph.config.settings.tokenize import CorrectionMix
from mtgraph.corpus.segments import Corpus, segment_writer
from mtgraph.errors import DataError, UsageError
from mtgraph.plan.experiment import experiment_of
from mtgraph.plan.load import validate
from mtgraph.steps import merge
from mtgraph.training.data.mixture import with_corrections
from support import toy
from support.earlier_models import PAIR, job_in, published

TRAINING = toy.pairs(300)


def merged(folder, corrections, **corpora):
    job = job_in(folder)
    for name, pairs in {"train": TRAINING, "corrections": corrections, **corpora}.items():
        if pairs is not None:
            (place := job.inputs / name.replace("_", "-") / "0").mkdir(parents=True)
            Corpus.at(place, PAIR).write(pairs)
    with segment_writer(job.inputs / "train/0/scores.zst") as write:
        write(["1"] * len(TRAINING))
    held_out = HeldOut(share=0.1) if "held_out_from" in corpora else None
    merge.run(merging.Settings("en", "de", 1, held_out, "near", None, None), job)
    return job.outputs


def pairs(outputs, name="corpus"):
    return list(Corpus.at(outputs, PAIR, name))


def test_corrections_replace_their_sources_and_are_never_held_out(tmp_path):
    before = merged(tmp_path / "before", None, held_out_from=TRAINING)
    (tested, _), (validated, _), (trained, _) = (
        pairs(before, name)[0] for name in ("test-0", "devtest", "corpus")
    )
    wanted = [(validated, "Zwei."), (trained.upper().rstrip("."), "DREI"), (tested, "Eins.")]
    given = [(tested, "Überholt."), ("No translation", " "), *wanted, (tested, " Eins. ")]
    after = merged(tmp_path / "after", given, held_out_from=TRAINING)

    assert pairs(after, "corrections") == wanted
    assert pairs(after) == pairs(before)[1:] + wanted
    for name in ("test-0", "devtest"):
        assert pairs(after, name) == pairs(before, name)[1:]
    assert json.loads((after / "sizes.json").read_text()) == [len(pairs(before)) - 1, 3]
    stats = json.loads((after / "stats.json").read_text())
    assert stats["corrections"] == {"pairs": 3, "replaced": 3}
    events = (tmp_path / "after/events").read_text()
    assert "1 correction with an empty side" in events
    assert "1 correction whose source is corrected again" in events


def test_the_sentences_of_a_correction_are_learned_one_by_one_if_they_match(tmp_path):
    source = TRAINING[0][0]
    given = [
        (f"{source} Try again.", "Fehler. Noch einmal!"),
        ("It failed. Give up.", "Es schlug fehl, also gib auf."),
    ]
    outputs = merged(tmp_path, given)
    assert pairs(outputs, "corrections") == given
    singles = [(source, "Fehler."), ("Try again.", "Noch einmal!")]
    assert pairs(outputs) == TRAINING[1:] + singles + given
    assert "1 correction cannot be reproduced" in (tmp_path / "events").read_text()


def test_a_given_test_set_stays_whole_but_an_earlier_models_does_not(tmp_path):
    test = toy.pairs(3, 1000)
    fixed = [(test[0][0], "Anders.")]
    given = merged(tmp_path / "given", fixed, test=test)
    assert (pairs(given, "test-0"), pairs(given)[-1:]) == (test, fixed)
    assert pairs(merged(tmp_path / "earlier", fixed, earlier_test=test), "test-0") == test[1:]
    with pytest.raises(DataError, match=r"give datasets\.test"):
        merged(tmp_path / "all", fixed, earlier_test=test[:1])


@pytest.mark.parametrize("corpus", [1000, 10**8])
def test_a_short_fine_tuning_does_not_grow_with_the_corpus(corpus):
    first, second, own = with_corrections([corpus, corpus, 200], [1, 3], CorrectionMix(10, 4))
    assert (own, second) == (10, pytest.approx(3 * first))
    assert (first + second) * corpus == pytest.approx(4 * 10 * 200)
    assert with_corrections([corpus, 200], [2], CorrectionMix(5, None)) == [2, 5]


def planned(folder, train=(), **sections):
    (folder / "fixed.tsv").write_text("Save\tSichern\n")
    datasets = {"train": list(train), "corrections": ["file_fixed.tsv"]}
    written = {"experiment": {"src": "en", "trg": "de"}, "datasets": datasets}
    return experiment_of(validate(Document("run.yml", written | sections), folder))


def test_only_an_earlier_model_without_epochs_gets_the_short_fine_tuning(tmp_path):
    published(tmp_path, {"corpus": TRAINING, "devtest": TRAINING[:1], "test-0": TRAINING[:1]})

    def mix(train=(), **teacher):
        experiment = planned(tmp_path, train, teacher=teacher, corrections={"repeats": 12})
        return experiment.teacher.trainings[0].tokens.settings.corrections

    books = ["opus_Books/v1"]
    assert mix(model="shelf").replay
    assert mix(books, model="shelf") == mix(model="shelf")
    assert mix(model="shelf", epochs=3) == CorrectionMix(4, None)
    assert mix(books, model="nano", epochs=24) == CorrectionMix(1, None)
    assert mix(books, model="hf:some/model") == CorrectionMix(6, None)
    assert [t.name for t in planned(tmp_path, teacher={"model": "shelf"}).data.test_sets] == ["old"]


@pytest.mark.parametrize(
    ("sections", "problem"),
    [
        ({}, "on corrections alone a model forgets"),
        ({"teacher": {"model": "hf:some/model"}}, "on corrections alone a model forgets"),
        ({"teacher": {"model": "shelf"}}, r"published without publish\.corpora"),
        ({"teacher": {"model": "run:latest", "epochs": 0}}, "cannot learn"),
        ({"train": ["opus_Books/v1"], "corrections": {"replay": 2}}, "every epoch shows all"),
    ],
)
def test_corrections_that_cannot_be_learned_safely_are_refused(tmp_path, sections, problem):
    published(tmp_path, {})
    with pytest.raises(UsageError, match=problem):
        planned(tmp_path, **sections)
