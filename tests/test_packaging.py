import subprocess
import sys
import zipfile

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
