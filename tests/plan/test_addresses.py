"""Every place that takes a model takes every address."""

import shutil

import pytest

from mtgraph.config.reading.document import Document, EntryError
from mtgraph.errors import UsageError
from mtgraph.plan import addresses, graph, pinning
from mtgraph.plan.experiment import experiment_of
from mtgraph.plan.load import validate
from support import toy
from support.project import TINY_TEACHER
from support.server import serving

PIN = "0" * 64
URL = "https://example.com/model.tar.gz"


def loaded(folder, **sections):
    written = {"datasets": {"train": ["opus_Books/v1"]}, **sections}
    written["experiment"] = {"src": "en", "trg": "de"} | sections.get("experiment", {})
    return validate(Document("run.yml", written), folder)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("run:latest", ("run", "run:latest", "native", None, None)),
        ("main", ("run", "main", "native", None, None)),
        ("s3://team/models@v1", ("published", "s3://team/models@v1", "native", None, None)),
        (f"hf:{URL}#sha256={PIN}", ("url", URL, "huggingface", None, PIN)),
        ("hf:a/b@refs/pr/1", ("hub", "a/b", "huggingface", "refs/pr/1", None)),
    ],
)
def test_each_form_is_recognised(tmp_path, written, expected):
    assert addresses.resolve(written, tmp_path) == addresses.Address(*expected)


def test_a_pin_that_cannot_apply_is_refused(tmp_path):
    with pytest.raises(EntryError, match="revision has no meaning for a URL; use sha256"):
        addresses.resolve(URL, tmp_path, revision="main")
    with pytest.raises(EntryError, match="ends in its revision"):
        addresses.resolve("hf:a/b@v1", tmp_path, revision="v2")


@pytest.mark.parametrize(
    "written", ["hf:a/b@v1", "a/b@v1", f"{URL}#sha256={PIN}", "folder", "a.zip"]
)
def test_scorers_rewards_and_metrics_take_the_same_addresses(tmp_path, written):
    (tmp_path / "folder").mkdir()
    (tmp_path / "a.zip").touch()
    config = loaded(
        tmp_path,
        experiment={"bicleaner": {"scorer": "embedding", "model": written}},
        rl={"reward": {"embedding": 1, "comet": 1}, "encoder": written, "comet-model": written},
        evaluation={"metrics": ["comet"], "comet-model": written},
    )
    assert len({fetch.address for fetch in experiment_of(config).fetches}) == 1
    kinds = [task.kind for task in graph.target_tasks(config) if task.step.name == "fetch-model"]
    assert sorted(kinds) == ["bicleaner-model", "metric-model", "metric-model"]


@pytest.mark.parametrize(
    ("written", "message"), [(URL, "it must be pinned"), ("run:latest", "a translation model")]
)
def test_a_metrics_model_is_neither_an_unpinned_pickle_nor_a_translator(tmp_path, written, message):
    with pytest.raises(UsageError, match=f"evaluation.comet-model: .*{message}"):
        loaded(tmp_path, evaluation={"metrics": ["comet"], "comet-model": written})


def test_without_an_earlier_run_the_baseline_is_dropped_but_the_start_is_an_error(tmp_path):
    def pinned(**sections):
        return pinning.pinned(loaded(tmp_path, **sections), lambda *_: None, lambda _: None)

    assert experiment_of(pinned(gate={"baseline": "run:latest"})).evaluation.baseline is None
    with pytest.raises(UsageError, match=r"teacher.model: run:latest has no model yet"):
        pinned(teacher={"model": "run:latest"})


def test_a_run_starts_from_the_last_one_and_translate_takes_an_archive_at_a_url(project):
    project.configure(
        [{"name": project.write_pairs("a", toy.pairs(400)), "trusted": True}],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER | {"epochs": 1},
        evaluation={"metrics": []},
    )
    model = project.run("--target=evaluate").output("train-teacher") / "model"
    again = ["--set=teacher={model: 'run:latest'}", "--set=experiment.spm-vocab-size=null"]
    start = project.run("--target=pretrained", *again).output("pretrained") / "model"
    assert (start / "model.safetensors").read_bytes() == (model / "model.safetensors").read_bytes()

    archive = shutil.make_archive(project.folder / "packed", "zip", model)
    with open(archive, "rb") as file, serving({"/model.zip": file.read()}) as server:  # noqa: PTH123
        translations = [
            project.mtgraph("translate", address, stdin="The king sees two apples.\n").stdout
            for address in (model, f"{server.url}/model.zip")
        ]
    assert translations[0] == translations[1] != "\n"


def test_of_a_bergamot_folder_the_weights_and_the_vocabulary_are_read(tmp_path):
    names = ["model.ende.intgemm.alphas.bin", "vocab.ende.spm"]
    for name in [*names, "metadata.json"]:
        (tmp_path / name).touch()
    files = addresses.files_of(addresses.resolve(".", tmp_path), "en", "de")
    assert files == {f"start/{name}": tmp_path / name for name in names}
