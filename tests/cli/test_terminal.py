"""No name or field can send a command to the user's terminal."""

import contextlib
import io
import json
import sys
import unicodedata
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtgraph import terminal
from mtgraph.cli import display, main, options, tables

HOSTILE, SHOWN = "a\x1b]0;title\x07\r\x9b2Jb", r"a\x1b]0;title\x07\r\x9b2Jb"


@pytest.fixture
def mtgraph(project, monkeypatch, capsys):
    def run(*arguments):
        with monkeypatch.context() as patch, contextlib.suppress(SystemExit):
            patch.chdir(project.folder)
            patch.setattr(main, "_reduce_garbage_collection", lambda: None)
            patch.setattr(sys, "argv", ["mtgraph", *arguments])
            for name in ("stdout", "stderr"):  # so that they are put back
                patch.setattr(sys, name, getattr(sys, name))
            main.main()
        return "".join(capsys.readouterr())

    return run


@settings(derandomize=True)
@given(st.text(st.characters(max_codepoint=0xFF)))
def test_only_control_characters_are_escaped(text):
    controls = {c for c in text if unicodedata.category(c) == "Cc"} - {"\n", "\t"}
    assert controls.isdisjoint(terminal.escaped(text))
    assert (terminal.escaped(text) == text) == (not controls)


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", f"{HOSTILE}.yml"],
        ["plan", "run.yml", "--target", HOSTILE],
        ["compare", HOSTILE, HOSTILE, "--trg=de", "--ref", HOSTILE],
        ["runs", "--work-dir", f"{HOSTILE}.work"],
    ],
)
def test_commands_and_their_errors_show_a_name_escaped(project, mtgraph, arguments):
    project.configure([project.write_pairs("train", [("a", "b")])])
    (project.folder / HOSTILE).write_text("Ein Satz\n")
    output = mtgraph(*arguments)
    assert SHOWN in output
    assert set(output).isdisjoint("\x1b\x07\r\x9b")


def test_a_table_stays_aligned_and_a_cell_on_its_line(capsys):
    tables.print_table(["name"], ["n"], [[HOSTILE, "1"], ["b\nc", "2"]])
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines] == ["name", SHOWN, r"b\nc"]
    assert len(set(map(len, lines))) == 1


def test_the_live_display_keeps_its_own_colours_and_escapes_the_rest(monkeypatch):
    screen, task = io.StringIO(), SimpleNamespace(label="clean")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, screen)
    terminal.escape_output()
    with display.watching([task]) as shown:
        shown.reported(task, {"event": "warning", "message": HOSTILE})
        shown.announce(HOSTILE)
        print(HOSTILE, file=sys.stderr)
    assert screen.getvalue().count(SHOWN) == 3
    assert "\x1b[1;33mwarning" in screen.getvalue()


def test_json_and_translations_are_not_changed(monkeypatch):
    written = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written, write_through=True))
    monkeypatch.setattr(sys, "stderr", sys.stderr)
    terminal.escape_output()
    options.print_json(HOSTILE + "\x7f")
    sys.stdout.buffer.write(HOSTILE.encode())  # as `translate` writes
    document, translation = written.getvalue().decode().split("\n")
    assert (json.loads(document), translation) == (HOSTILE + "\x7f", HOSTILE)
