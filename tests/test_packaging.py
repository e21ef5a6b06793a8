import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from mtgraph import extras
from mtgraph.config import storage
from mtgraph.errors import UsageError
from support import toy
from support.project import REPOSITORY


def test_the_wheel_runs_a_config_from_inside_someone_elses_repository(project, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True)
    subprocess.run(["git", "init", "--quiet", project.folder], check=True)
    site = project.folder / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    project.env["PYTHONPATH"] = str(site)

    assert str(site) in project.mtgraph("check", "quickstart").stdout
    project.mtgraph("init", "--src", "en", "--trg", "de")
    project.configure([project.write_pairs("a", toy.pairs(5))])
    assert project.run("--target", "clean").pairs("clean") == toy.pairs(5)


def test_each_library_of_an_extra_is_known_by_that_extra():
    declared = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    assert {
        Requirement(text).name: extra
        for extra, texts in declared["project"]["optional-dependencies"].items()
        for text in texts
        if extra != "dev"
    } == extras.EXTRA_OF_LIBRARY


def test_a_location_whose_library_is_missing_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "gcsfs", None)
    with (
        pytest.raises(UsageError, match=r"needs the gcs extra: pip install 'mtgraph\[gcs\]'"),
        storage.opened("gs://bucket/models"),
    ):
        pass
