"""A toolchain's pip takes the caller's index and certificates, and none of their other settings."""

import subprocess
import sysconfig
import zipfile

import pytest

from mtgraph.config.settings.toolchain import Settings
from mtgraph.errors import MtgraphError
from mtgraph.events import Events
from mtgraph.tools import environment, pip
from mtgraph.tools.build import build

DISTRIBUTION = {
    "mtgraph_example.py": "VERSION = 1\n",
    "mtgraph_example-1.dist-info/METADATA": (
        "Metadata-Version: 2.1\nName: mtgraph_example\nVersion: 1\n"
    ),
    "mtgraph_example-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
    "mtgraph_example-1.dist-info/RECORD": "",
}


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Writes the caller's pip.conf, and sets their variables."""

    def write(text, **variables):
        (tmp_path / "pip.conf").write_text(text)
        for name, value in (variables | {"PIP_CONFIG_FILE": tmp_path / "pip.conf"}).items():
            monkeypatch.setenv(name, str(value))

    for name in ("PIP_FIND_LINKS", "PIP_CERT", "PIP_INDEX_URL", "PIP_NO_INDEX"):
        monkeypatch.delenv(name, raising=False)
    return write


def test_a_toolchain_is_built_and_installed_despite_the_callers_settings(tmp_path, configure):
    links, inputs, scratch = (tmp_path / name for name in ("links", "inputs", "scratch"))
    for folder in (links, inputs, scratch):
        folder.mkdir()
    with zipfile.ZipFile(links / "mtgraph_example-1-py3-none-any.whl", "w") as wheel:
        for name, content in DISTRIBUTION.items():
            wheel.writestr(name, content)
        wheel.extractall(tmp_path / "installed")
    (tmp_path / "constraints.txt").write_text("mtgraph_example==2\n")
    (inputs / "recipe.sh").write_text('"$PYTHON" -m pip download --no-deps -r "$REQUIREMENTS"\n')
    configure(
        f"[global]\nno-index = true\nfind-links = {links}\n"
        "no-binary = :all:\nquiet = 1\nuser = true\n"
        f"[install]\ntarget = {tmp_path / 'elsewhere'}\n",
        PIP_CONSTRAINT=tmp_path / "constraints.txt",
        PIP_REQUIRE_HASHES=1,
        PIP_USER=1,
        PYTHONPATH=tmp_path / "installed",
    )

    settings = Settings(
        "mtgraph_example", sysconfig.get_platform(), ["mtgraph_example==1"], False, {}
    )
    built = tmp_path / "built"
    build(settings, inputs, built, scratch=scratch, threads=1, events=Events(tmp_path / "events"))
    python = environment.python_of([built])
    command = [python, "-I", "-c", "import mtgraph_example; print(mtgraph_example.VERSION)"]
    assert subprocess.check_output(command) == b"1\n"


def test_the_index_and_the_certificates_are_kept_with_pips_precedence(configure):
    configure(
        "[global]\nindex-url = http://127.0.0.1/global\ncert = /from/the/file.pem\npre = true\n"
        "trusted-host =\n  127.0.0.1\n  localhost\n"
        "[install]\nindex-url = http://127.0.0.1/it's?a=b\n",
        PIP_CERT="/from/the/variable.pem",
    )
    kept = pip.isolated_environment()
    assert kept["PIP_INDEX_URL"] == "http://127.0.0.1/it's?a=b"
    assert kept["PIP_CERT"] == "/from/the/variable.pem"
    assert kept["PIP_TRUSTED_HOST"].split() == ["127.0.0.1", "localhost"]
    assert "PIP_PRE" not in kept


def test_a_broken_pip_conf_is_named(configure):
    configure("index-url = outside of any section\n")
    with pytest.raises(MtgraphError, match=r"(?s)pip cannot read its settings.*pip\.conf"):
        pip.isolated_environment()
