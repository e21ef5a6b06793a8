import json
import os
import re
import statistics
import time

import pytest
import torch

from mtgraph.models.exporters import native as exporter
from mtgraph.models.exporters.base import export_whole
from mtgraph.models.formats import marian_format
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.networks.native import trainable
from mtgraph.models.padding import Padded
from mtgraph.tools import marian
from mtgraph.tools.environment import python_of
from support import exports, students, toy
from support.project import TINY_TEACHER, Project

MARIAN = TINY_TEACHER | {"engine": "marian", "epochs": 12, "learning-rate": 0.005}


def configured(folder, **sections):
    project = Project(folder)
    project.configure(
        [project.write_pairs("train", toy.pairs(1500))],
        experiment={"spm-vocab-size": 400, "bicleaner": {"default-threshold": 0}},
        **{"teacher": MARIAN, "resources": {"cores": 1}} | sections,
    )
    return project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    arguments = {"training-teacher": {"dim-vocabs": "32000 32000", "exponential-smoothing": 0.1}}
    folder = tmp_path_factory.mktemp("it's marian")
    return configured(folder, rl={"steps": 2, "prompts": 4}, **{"marian-args": arguments})


@pytest.fixture(scope="module")
def trained(project):
    return project.run()


def chrf_scores(tasks):
    files = (folder / "metrics.json" for folder in tasks.outputs("evaluate"))
    return [json.loads(path.read_text())["chrf"]["score"] for path in files]


def events_of(folder):
    return [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]


def test_marian_trains_a_model_that_is_tuned_and_evaluated(trained):
    assert min(chrf_scores(trained)) > 80
    assert "dim-vocabs follows the vocabulary" in trained.stderr
    events = events_of(trained.output("train-teacher"))
    progress = [one["done"] / one["total"] for one in events if one.get("activity") == "training"]
    assert progress == sorted(progress)
    assert progress[-1] > 0.8
    names = {name for event in events for name in event.get("values", [])}
    assert names == {"loss", "learning_rate", "validation_cross_entropy"}


def test_marian_decodes_when_it_is_given_options(project, trained):
    tasks = project.run(
        "--set=marian-args.decoding-teacher={mini-batch-words: 500, precision: float16}"
    )
    assert "decode" in tasks.kinds("done")
    assert "train-teacher" not in tasks.kinds("done")
    assert chrf_scores(tasks) == pytest.approx(chrf_scores(trained), abs=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("{task: transformer-base-prenorm}", "Marian's transformer-preprocess is 'n'"),
        ("{no-such-option: 1}", "Marian refuses marian-args.training-teacher"),
    ],
)
def test_options_that_cannot_work_are_refused_before_training(project, trained, arguments, message):
    assert (
        message in project.run(f"--set=marian-args.training-teacher={arguments}", status=1).stderr
    )


@pytest.mark.parametrize("made_by", ["marian", "rl", "torch"])
def test_both_engines_give_the_same_log_probabilities(project, trained, built, tmp_path, made_by):
    if made_by == "torch":
        tasks = configured(tmp_path, teacher=TINY_TEACHER).run("--target", "train-teacher")
        folder = tasks.output("train-teacher") / "model"
    else:
        folder = trained.output("rl-finetune" if made_by == "rl" else "train-teacher") / "model"
    project.mtgraph("export", folder, tmp_path / "out", "--format", "marian")
    assert_marian_scores_alike(StoredModel.load(folder), built("marian"), tmp_path)


def test_marian_scores_a_model_with_an_ssru_alike(built, tmp_path):
    stored = students.untrained("ssru", noise=0.1)
    stored.save(tmp_path / "model")
    export_whole(exporter, tmp_path / "model", "marian", tmp_path / "out", int8=False)
    assert_marian_scores_alike(stored, built("marian"), tmp_path)


@pytest.mark.parametrize(("decoder", "split"), [("self-attention", False), ("ssru", True)])
def test_the_readmes_snippet_translates(built, tmp_path, decoder, split):
    students.trained(decoder, split).save(tmp_path / "model")
    folder = exports.export(tmp_path / "model", "marian", tmp_path / "out")
    python = python_of([(built("marian").folder / "built/marian").resolve()])
    main = "import sys, _pymarian; sys.exit(_pymarian.main(sys.argv[1:]))"
    (program := tmp_path / "marian-decoder").write_text(
        f'#!/bin/sh\nexec "{python}" -c "{main}" decode "$@"\n'
    )
    program.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    sources, references = map(list, zip(*toy.pairs(8, 2100), strict=True))
    assert exports.by_script(folder, sources, "sh", "translate.sh", env=environment) == references


def test_an_ssru_that_marian_trained_is_read(built, tmp_path):
    """Its options are those of Mozilla's students, which leave `tied-embeddings` off."""
    (out := tmp_path / "out").mkdir()
    pieces = students.vocabularies()
    Project(tmp_path).write_pairs("train", toy.pairs(50))
    options = {
        "type": "transformer",
        "transformer-decoder-autoreg": "rnn",
        "dec-cell": "ssru",
        "transformer-ffn-activation": "relu",
        "tied-embeddings-all": True,
        "dim-emb": 32,
        "transformer-dim-ffn": 64,
        "model": str(out / "model.npz"),
        "vocabs": pieces.save(out),
        "train-sets": [str(tmp_path / "train.en"), str(tmp_path / "train.de")],
        "after": "3u",
        "learn-rate": 0.01,
        "workspace": 64,
        "cpu-threads": 1,
    }
    marian.run(tool := built("marian"), "train", options, arguments={}, scratch=tmp_path)
    stored = StoredModel("en", "de", *marian_format.read(out / "model.npz"), pieces)
    assert stored.architecture.decoder == "ssru"
    assert_marian_scores_alike(stored, tool, tmp_path)


def assert_marian_scores_alike(stored, tool, folder):
    """Marian's form of the model must be in `folder/out`."""
    pairs = toy.misalign(toy.pairs(20, 2000), 0.5)[0]
    Project(folder).write_pairs("test", pairs)
    options = {
        "model": str(folder / "out/model.npz"),
        "vocabs": [str(folder / "out/vocab.spm")] * 2,
        "train-sets": [str(folder / "test.en"), str(folder / "test.de")],
        "output": str(folder / "scores"),
        "cpu-threads": 1,
    }
    marian.run(tool, "score", options, arguments={}, scratch=folder)

    model = trainable(stored).network
    source, target = (
        Padded.of(stored.vocabularies.src.encode(side)) for side in zip(*pairs, strict=True)
    )
    with torch.no_grad():
        logits = model.logits(model.decode(model.encode(source.ids, source.mask), target.ids))
    ours = (logits.log_softmax(-1).gather(2, target.ids[..., None])[..., 0] * target.mask).sum(1)
    theirs = [float(line) for line in (folder / "scores").read_text().split()]
    assert ours.tolist() == pytest.approx(theirs, abs=1e-3)


@pytest.mark.long(minutes=4)
def test_a_killed_training_resumes_from_its_checkpoint(tmp_path, trained):
    project = configured(tmp_path, teacher=MARIAN | {"epochs": 30})
    run = project.start("run", "run.yml", "--target", "train-teacher")
    while not list(tmp_path.glob(".mtgraph/checkpoints/*/marian.zip")):
        assert run.poll() is None
        time.sleep(0.1)
    run.kill()
    run.communicate()

    tasks = project.run()
    updates = [
        event["step"] for event in events_of(tasks.output("train-teacher")) if "step" in event
    ]
    assert updates[0] > tasks.stats("train-teacher")["updates"] / 25
    assert chrf_scores(tasks)[0] > 80
    assert not list(tmp_path.glob(".mtgraph/checkpoints/*"))


@pytest.mark.long(minutes=4)
def test_marian_trains_and_decodes_with_split_vocabularies(project, trained):
    by_marian = "--set=marian-args.decoding-teacher={mini-batch-words: 500}"
    tasks = project.run("--set=experiment.spm-vocab-split=true", by_marian)
    assert len(list((tasks.output("train-teacher") / "model").glob("*.spm"))) == 2
    assert min(chrf_scores(tasks)) > 80


def test_both_engines_make_updates_of_the_same_size(tmp_path):
    """The targets are the longer side by far, since Marian itself counts only the sources."""
    project = configured(tmp_path)
    project.write_pairs("train", [(src, f"{trg} {trg}") for src, trg in toy.pairs(1500)])
    recipe = {"epochs": 2, "batch-tokens": 1000, "accumulation": 4}
    trusted = "--set=datasets.train=[{name: 'file_train.[LANG]', trusted: true}]"

    def train(engine, *arguments):
        teacher = json.dumps(TINY_TEACHER | recipe | {"engine": engine})
        tasks = project.run(
            "--target=train-teacher", trusted, f"--set=teacher={teacher}", *arguments
        )
        log = tasks.output("train-teacher").parent / "log.txt"
        return tasks.stats("train-teacher")["updates"], log.read_text()

    # With these options, Marian logs the number of target tokens in each update.
    counts = "--set=marian-args.training-teacher={disp-freq: 1, cost-type: ce-sum}"
    updates, log = train("marian", counts)
    sizes = [int(size.replace(",", "")) for size in re.findall(r" @ ([\d,]+) after", log)]
    assert len(sizes) == updates
    assert statistics.mean(sizes) == pytest.approx(1000 * 4, rel=0.1)
    assert updates == pytest.approx(train("torch")[0], rel=0.1)
