"""Makes a release's samples with that release: `make_samples.py CHECKOUT [PART...]`.

CHECKOUT is a checkout of the release after `make setup`. The parts are `project`, `models`,
`scorer` and `interface`; all are made unless some are named.
"""

import getpass
import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
CHECKOUT = Path(sys.argv[1]).resolve()
if Path(sys.prefix) != CHECKOUT / ".venv":
    os.execv(python := CHECKOUT / ".venv/bin/python", [python, __file__, *sys.argv[1:]])
os.environ["OMP_NUM_THREADS"] = "1"
# The release is driven by its own `support` package, which knows how it has to be called.
sys.path[:1] = [str(CHECKOUT / "tests"), str(TESTS)]

import torch  # noqa: E402
import yaml  # noqa: E402
from safetensors.torch import load_file, save_file  # noqa: E402

from mtgraph import api  # noqa: E402
from releases import archives, driving, interface, material  # noqa: E402
from support import slurm, toy  # noqa: E402
from support.project import Project  # noqa: E402

_SENTENCES_OF_EACH_SORT = 4
_DISTURBANCE = 0.01  # of each weight: many thousand times what another processor's rounding does


def make_project(release, scratch):
    """Makes a project with four runs, a published version, a shared cache and a toolchain."""
    project = _new_project(scratch / "project")
    with slurm.running() as cluster:
        Project(project.folder, cluster.env).run("--on=slurm", "--target=dataset")
    project.run("--target=bicleaner", "--cache=shared-cache", "--cache-write")
    without_rl = ["--set=rl=null", "--set=datasets.preferences=null"]
    project.run(*without_rl, "--target=evaluate")
    project.run()
    narrow = ["--set=teacher.width=8", "--set=teacher.feed-forward=8", "--set=teacher.heads=1"]
    assert driving.interrupt_training(project, *narrow, once="checkpoints/*/*.safetensors") == 130

    # The entry of `publish` holds its location as an absolute path, so it is left in a copy.
    shutil.copytree(project.folder / ".mtgraph", scratch / "publishing")
    publish = ["--set=publish={location: shelf, version: v1}", "--work-dir", scratch / "publishing"]
    project.mtgraph("publish", "run.yml", *publish)
    _build_toolchain(project, scratch / "with-toolchain")
    _store_project(release, project, scratch)


def _store_project(release, project, scratch):
    expected = {
        "finished-run": project.json("runs", "latest")["runs"][0]["name"],
        "runs": project.json("runs")["runs"],
        "entries": len(project.json("cache", "ls")["entries"]),
        "compare": project.json("compare", "previous", "latest"),
        "translations": _sure_translations(project.folder / "shelf/v1/model"),
    }
    _write_json(release / "project.json", expected)
    for archive in project.folder.glob("shared-cache/*/*.tar.zst"):
        archives.remove_owners(archive)
    for path in filter(Path.is_file, project.folder.rglob("*")):
        content = path.read_bytes()
        marked = content.replace(bytes(project.folder), archives.PROJECT_MARK)
        for folder in (scratch, CHECKOUT, Path(sys.base_prefix), Path(tempfile.gettempdir())):
            marked = marked.replace(bytes(folder) + b"/", archives.PROJECT_MARK + b"/elsewhere/")
        if marked != content:
            assert "output" not in path.parts, f"{path} has a checksum, and holds a path"
            path.write_bytes(marked)
    archives.pack(project.folder, release / "project.tar.xz")


def _build_toolchain(project, copy):
    """The real toolchains take megabytes, so a copy of the release is given a made-up one."""
    for name in ("pipeline", "taskcluster", "configs", "toolchains"):
        shutil.copytree(CHECKOUT / name, copy / name)
    (toolchain := copy / "toolchains/hello").mkdir()
    description = {
        "description": "a greeting",
        "python": [sysconfig.get_python_version()],
        "platforms": [sysconfig.get_platform()],
        "alternative": "stay silent",
    }
    _write_json(toolchain / "toolchain.yml", description)
    (toolchain / "recipe.sh").write_text('echo Hello > "$OUT/greeting"\n')
    environment = {"PYTHONPATH": str(copy / "pipeline"), "XDG_CACHE_HOME": str(copy / "cache")}
    options = ["--set=toolchains=[hello]", "--target=toolchain", "--work-dir", copy / "work"]
    Project(project.folder, environment).run(*options)
    shutil.copytree(copy / "cache/mtgraph/store", project.folder / "toolchain-store/store")


def make_models(release, scratch):
    """Trains a model of each family. The project has the native one with a shared vocabulary."""
    project, models = _new_project(scratch / "training"), scratch / "models"
    common = {
        "datasets": {
            "train": [{"name": "file_train.[LANG]", "trusted": True}],
            "devtest": ["file_devtest.[LANG]"],
            "test": ["file_test.[LANG]"],
        },
        "experiment": {"src": "en", "trg": "de"},
        "resources": material.RUN["resources"],
    }
    split = common["experiment"] | {"spm-vocab-size": 400, "spm-vocab-split": True}
    native = material.NATIVE_TEACHER | {"epochs": 16}
    configs = {"native-split": {"experiment": split, "teacher": native}}
    for family in material.HUGGING_FACE:
        material.write_start(family, project.folder / family)
        configs[family] = {"teacher": {"model": f"hf:{family}", **material.FINE_TUNING}}

    for name, config in configs.items():
        (path := project.folder / f"{name}.yml").write_text(yaml.safe_dump(common | config))
        model = api.train(path, scratch / f"trained-{name}", work_dir=project.folder / ".mtgraph")
        shutil.copytree(model, models / name)
    _store_models(release, models)


def _store_models(release, models):
    translations = {model.name: _sure_translations(model) for model in sorted(models.iterdir())}
    _write_json(release / "models.json", translations)
    archives.pack(models, release / "models.tar.xz")


def _sure_translations(model):
    """Chooses sentences that come out right with any beam, and with disturbed weights too."""
    sources = [source for source, _ in material.TEST]
    with tempfile.TemporaryDirectory() as disturbed:
        shutil.copytree(model, disturbed, dirs_exist_ok=True)
        generator = torch.Generator().manual_seed(0)
        weights = {
            name: weight * (1 + _DISTURBANCE * torch.randn(weight.shape, generator=generator))
            for name, weight in load_file(model / "model.safetensors").items()
        }
        save_file(weights, f"{disturbed}/model.safetensors", {"format": "pt"})
        results = [
            driving.translate(folder, sources, *options)
            for folder in (model, disturbed)
            for options in ([], ["--beam-size=1"])
        ]
    sure = [
        (source, reference)
        for (source, reference), *translations in zip(material.TEST, *results, strict=True)
        if set(translations) == {reference}
    ]
    print(f"{model}: {len(sure)} of {len(sources)} translations are sure", flush=True)
    plain = [pair for pair in sure if not set(pair[0]) & set("%<{")]
    with_placeholders = [pair for pair in sure if pair not in plain]
    assert plain, results[0]
    assert with_placeholders, results[0]
    return dict(plain[:_SENTENCES_OF_EACH_SORT] + with_placeholders[: 2 * _SENTENCES_OF_EACH_SORT])


def make_scorer(release, scratch):
    """Trains the built-in scorer, for which the project has too few pairs."""
    (project := Project(scratch / "project")).folder.mkdir()
    project.configure([project.write_pairs("train", toy.misalign(toy.pairs(600), 0.1)[0])])
    project.run("--target=bicleaner-score")
    archives.pack(project.folder, release / "scorer.tar.xz")


def make_interface(release, scratch):
    """Describes the release's interface, as it shows on the project that has been stored."""
    described = {}
    for describe in _describers(release, scratch):
        described |= describe()
    _write_json(release / "interface.json", described)


def _describers(release, scratch):
    def project(name):
        return driving.stored_project(release, scratch / name)

    def kinds():
        planning = project("planning")
        shipped = sorted(path.stem for path in CHECKOUT.glob("configs/*.yml"))
        configs = [*shipped, *driving.stored_configs(release, planning)]
        planned = {name: interface.planned_kinds(planning, name) for name in configs}
        return {"shipped-configs": shipped, "kinds": planned}

    return [
        lambda: {"commands": interface.commands(), "api": interface.api()},
        lambda: interface.of_taskcluster(scratch / "taskcluster"),
        kinds,
        lambda: {"documents": interface.documents(project("documents"))},
        lambda: {"exit-statuses": interface.exit_statuses(project("statuses"))},
        lambda: {"artifacts": interface.artifacts(driving.run_afresh(project("afresh")))},
    ]


def _new_project(folder):
    folder.mkdir()
    material.write_project(project := Project(folder))
    return project


def _write_json(path, content):
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n")


def main():
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], cwd=CHECKOUT)
    (release := archives.HERE / commit.decode().strip()).mkdir(exist_ok=True)
    parts = {
        "project": make_project,
        "models": make_models,
        "scorer": make_scorer,
        "interface": make_interface,
    }
    for name in sys.argv[2:] or parts:
        scratch = Path(tempfile.mkdtemp(prefix=f"samples-{name}-")).resolve()
        os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
        parts[name](release, scratch)
        shutil.rmtree(scratch)  # After a failure it stays, with its logs.
    if found := archives.traces(release, [getpass.getuser(), socket.gethostname()]):
        sys.exit("\n".join(["The samples hold traces of this machine:", *found]))


if __name__ == "__main__":
    main()
