"""Real KenLM, Bicleaner and sentence encoder, through the graph."""

import hashlib
import random
import shutil
from pathlib import Path

import pytest

from mtgraph.corpus.formats import aligned
from mtgraph.corpus.segments import read_segments
from mtgraph.corpus.text import one_line
from support import toy
from support.project import Project
from support.scoring import auc, scores_by_set, shuffled
from support.server import serving

LENIENT = {"max-length-ratio": 99, "language-id": False}


def score(project, pairs, bicleaner, train=(), languages=("en", "de")):
    """Returns the run, and the AUC of `pairs` against their shuffled selves."""
    if languages[0] == "de":
        pairs = [pair[::-1] for pair in pairs]
    sets = [
        project.write_pairs(n, p, languages)
        for n, p in [("true", pairs), ("false", shuffled(pairs))]
    ]
    experiment = {
        "src": languages[0],
        "trg": languages[1],
        "clean": LENIENT,
        "bicleaner": bicleaner,
    }
    project.configure([*train, *sets], experiment=experiment)
    tasks = project.run("--target", "bicleaner")
    scores = scores_by_set(tasks)
    return tasks, auc(scores["file-true"], scores["file-false"])


def multi30k(public_data, name):
    files = (public_data / f"multi30k/{name}.{language}" for language in ("en", "de"))
    return [(one_line(src), one_line(trg)) for src, trg in aligned.read_files(*files)]


@pytest.fixture(scope="module")
def trained(public_data, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("it's bicleaner"))
    train = project.write_pairs("train", multi30k(public_data, "train"))
    bicleaner = {"scorer": "bicleaner", "train-on": [train], "dataset-thresholds": {train: 0}}
    return score(project, multi30k(public_data, "val"), bicleaner, [train])


@pytest.mark.long(minutes=14)
def test_a_trained_bicleaner_tells_true_pairs_from_shuffled_ones(trained):
    tasks, separation = trained
    assert separation >= 0.98
    names = {path.name for path in (tasks.output("bicleaner-model") / "scorer").iterdir()}
    assert names >= {"source.dict.gz", "target.dict.gz", "source.lm", "target.lm"}


@pytest.mark.long(minutes=14)
def test_a_downloaded_pack_serves_the_other_direction(project, trained, public_data, tmp_path):
    pack = Path(
        shutil.make_archive(tmp_path / "pack", "gztar", trained[0].output("bicleaner-model"))
    )
    with serving({"/en-de.tar.gz": pack.read_bytes()}) as server:
        bicleaner = {
            "scorer": "bicleaner",
            "model": f"{server.url}/en-de.tar.gz",
            "sha256": hashlib.sha256(pack.read_bytes()).hexdigest(),
        }
        _, separation = score(project, multi30k(public_data, "val"), bicleaner, (), ("de", "en"))
    assert separation == pytest.approx(trained[1], abs=0.005)

    project.configure(
        ["pypi_x==1"],
        experiment={"trg": "fr", "bicleaner": {"scorer": "bicleaner", "model": str(pack)}},
    )
    stderr = project.run("--target", "bicleaner-model", status=1).stderr
    assert "is for en and de, not en and fr" in stderr


@pytest.mark.long(minutes=14)
def test_too_few_pairs_for_bicleaner_is_an_error_with_a_way_out(project):
    sets = [project.write_pairs("a", toy.pairs(50))]
    project.configure(sets, experiment={"bicleaner": {"scorer": "bicleaner"}})
    assert "or use the builtin scorer" in project.run("--target", "bicleaner", status=1).stderr


@pytest.mark.long(minutes=7)
def test_the_fluency_filter_drops_garbled_text_beside_any_scorer(project):
    generator = random.Random(0)

    def garbled(text):
        return " ".join("".join(generator.sample(word, len(word))) for word in text.split())

    good, bad = toy.pairs(800), [(src, garbled(trg)) for src, trg in toy.pairs(40, 800)]
    bicleaner = {"default-threshold": 0.0001, "min-fluency": 0.5}
    sets = [project.write_pairs("a", good + bad)]
    project.configure(sets, experiment={"clean": LENIENT, "bicleaner": bicleaner})
    tasks = project.run("--target", "bicleaner")
    assert tasks.pairs("bicleaner") == good
    assert tasks.stats("bicleaner")["dropped"]["low-fluency"] > 0
    assert sum(tasks.stats("bicleaner")["fluency"]["histogram"].values()) == 840

    fluent = [trg for _, trg in toy.pairs(30, 900)]
    lines = [*fluent, *(garbled(trg) for _, trg in toy.pairs(30, 1000))]
    (project.folder / "mono.de").write_text("\n".join(lines))
    monocleaner = "experiment.monocleaner.mono-trg.default-threshold=0.5"
    wanted = "--set=datasets.mono-trg=[file_mono.de]", f"--set={monocleaner}"
    merged = project.run("--target", "merge-mono", *wanted).output("merge-mono")
    assert list(read_segments(merged / "text.zst")) == fluent


@pytest.mark.parametrize("languages", [("en", "de"), ("de", "en")])
@pytest.mark.downloads
def test_embeddings_tell_true_pairs_from_shuffled_ones(project, languages):
    tasks, separation = score(project, toy.pairs(60), {"scorer": "embedding"}, (), languages)
    assert separation >= 0.98
    assert "toolchain" not in {task["kind"] for task in tasks}
    [commit] = tasks.stats("bicleaner-model")["fetched"].values()
    assert len(commit) == 40
