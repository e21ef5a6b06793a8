import os
import resource
import signal
from pathlib import Path

import pytest

from mtgraph.cli import translate_files as command
from mtgraph.documents import plan, storage
from mtgraph.errors import DataError, UsageError
from support.catalogues import Translator
from support.project import Project

JSON = '{"a": "open"}'
PO = 'msgid "open"\nmsgstr ""\n'


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(PO if ".po" in path.suffix else JSON)


def listing():
    return {str(path) for path in Path().rglob("*") if path.is_file()}


def run(*inputs, function=str.upper, **options):
    """Returns the files that are new."""
    before = listing()
    paths, destination = list(map(Path, inputs)), plan.Destination(**options)
    plan.check(paths, destination)
    command.translate_files(Translator(function), paths, destination)
    return listing() - before


@pytest.mark.parametrize(
    ("source", "output", "written"),
    [
        ("shop.pot", None, "shop.de.po"),
        ("de.po", None, "de.translated.po"),
        ("l/en-US.json", None, "l/de.json"),
        ("app_en.arb", None, "app_de.arb"),
        ("open.json", None, "open.de.json"),
        ("a.json", "x/b.json", "x/b.json"),
        ("a.json", "x/", "x/a.json"),
    ],
)
def test_the_output_is_named_for_the_target_language(source, output, written):
    make(source)
    assert run(source, output=output) == {written}


def test_a_folder_is_mirrored_and_what_is_not_for_the_model_is_noted(capsys):
    make("l/en/a.json", "l/fr/a.json", "l/logo.png", "l/package.json", "l/.git/a.json", "l/it.po")
    assert run("l/en") == {"l/de/a.json"}
    assert run("l", output="out") == {"out/de/a.json"}
    said = capsys.readouterr().err
    assert "skipped 2 files (l/de/a.json, l/fr/a.json): named for another language" in said
    assert "(l/logo.png): unknown format" in said
    assert "skipped l/it.po: its target language is it" in said
    assert "l/en/a.json -> out/de/a.json: 0 from the memory, 1 by the model, 0 left" in said


def test_nothing_is_replaced_unasked():
    make("a.json", "en.json")
    Path("de.json").write_text('{"a": "mine"}')
    with pytest.raises(UsageError, match=r"de\.json exists"):
        run("a.json", "en.json")
    assert "a.de.json" not in listing()
    Path("link.json").symlink_to("en.json")
    with pytest.raises(UsageError, match="is an input"):
        run("en.json", output="link.json", overwrite=True)
    with pytest.raises(UsageError, match=r"only for \.po and XLIFF"):
        run("en.json", in_place=True)
    run("en.json", update=True)
    assert Path("de.json").read_text() == '{"a": "mine"}'
    run("en.json", overwrite=True)
    assert Path("de.json").read_text() == '{"a": "OPEN"}'


def test_two_inputs_never_share_an_output():
    make("x/a.json", "y/a.json")
    with pytest.raises(UsageError, match="would be written to"):
        run("x/a.json", "y/a.json", output="out")


def test_in_place_keeps_the_mode_and_an_edit_made_meanwhile():
    make("l/a.po", "l/en.json", "b.po")
    Path("l/a.po").chmod(0o640)
    assert not run("l", in_place=True)
    assert 'msgstr "OPEN"' in Path("l/a.po").read_text()
    assert Path("l/a.po").stat().st_mode & 0o777 == 0o640
    assert Path("l/en.json").read_text() == JSON
    with pytest.raises(DataError, match="changed during the translation"):
        run("b.po", in_place=True, function=lambda t: Path("b.po").write_text("# mine") and t)
    assert Path("b.po").read_text() == "# mine"


def test_a_faulty_file_fails_the_command_but_not_the_others(monkeypatch, capsys):
    make("l/b.json", "l/c.po")
    Path("l/a.json").write_text("{")
    monkeypatch.setattr(storage, "LARGEST_FILE", len(JSON))
    with pytest.raises(DataError, match="2 files could not be translated"):
        run("l")
    assert [path.name for path in Path("l.de").iterdir()] == ["b.json"]
    assert "error: l/c.po: it has over" in capsys.readouterr().err


def test_a_write_that_fails_halfway_leaves_the_old_file():
    make("a.po")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(OSError, match=r"File too large: 'a\.po'"):
            storage.write(Path("a.po"), b"x" * 100, storage.stamp(Path("a.po")))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (listing(), Path("a.po").read_text()) == ({"a.po"}, PO)


def test_a_signal_during_a_write_stops_after_that_file(monkeypatch):
    make("a.json", "b.json")
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    with pytest.raises(SystemExit, match="130"):
        run("a.json", "b.json")
    assert listing() == {"a.json", "b.json", "a.de.json"}
    assert Path("a.de.json").read_text() == '{"a": "OPEN"}'


def test_long_work_shows_its_progress(monkeypatch, capsys):
    Path("a.po").write_text("".join(f'msgid "text {n}"\nmsgstr ""\n' for n in range(300)))
    monkeypatch.setattr(command, "_SECONDS_BETWEEN_PLAIN_LINES", 0)
    run("a.po")
    assert "a.po: 256 of 300 texts" in capsys.readouterr().err


def test_the_command_fills_a_file_from_a_memory_and_a_model(tmp_path):
    from support.models import random_model

    random_model(tmp_path).save(tmp_path / "model")
    Path("memory.tsv").write_text("en\tde\nHello, {a}!\tHallo, {a}!\n")
    Path("en.json").write_text('{"a": "Hello, {name}!", "b": "The king sees two apples."}')
    said = Project(tmp_path).mtgraph("translate", "model", "en.json", "--memory=memory.tsv", "-o-")
    assert said.stdout.startswith('{"a": "Hallo, {name}!", "b": "')
    assert said.stderr == "en.json: 1 from the memory, 1 by the model, 0 left as they were\n"
