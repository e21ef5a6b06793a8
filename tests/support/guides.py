"""Follows a guide of docs/guides/ as a reader does: writes its files, and runs its commands.

A fenced block with `title="NAME"` is a file. In a `console` block, a line that starts with `$` is a
command, and the other lines are its output. Any other block is only shown.
"""

import csv
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import polib

from support.project import REPOSITORY

GUIDES = REPOSITORY / "docs/guides"
FIRST = "first-model"  # The other guides start in a copy of the folder that this one leaves.
_BLOCK = re.compile(
    r'^```(?P<kind>\w+)(?: title="(?P<name>.+?)")?\n(?P<text>.*?)^```$', re.M | re.S
)
_COMMAND = re.compile(r"^\$ (.+)\n((?:(?!\$ ).*\n)*)", re.M)
_PROGRESS = re.compile(r"(?:^(?:Planning|(?:started|running|done|cached|waiting) ) *\S.*\n)+", re.M)
_GATE_FAILED = 3


@dataclass(frozen=True)
class Command:
    line: str
    shown: str  # the output in the guide
    printed: str
    status: int


def write_files(folder, pairs, english, german, post_edits, formal_pairs, messages):
    """Give the reader the files that the guides speak of."""

    def write_lines(name, lines):
        (folder / name).write_text("".join(f"{line}\n" for line in lines))

    def write_table(name, heading, rows):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([heading, *rows])

    fifth = len(pairs) // 5
    write_table("reviewed.csv", ("English", "German"), pairs[:fifth])
    write_lines("phrases.en", (source for source, _ in pairs[fifth:]))
    write_lines("phrases.de", (target for _, target in pairs[fifth:]))
    write_lines("english.txt", english)
    write_lines("german.txt", german)
    write_table("post-edits.csv", ("source", "output", "correction"), post_edits)
    write_table("formal.csv", ("en", "de"), formal_pairs[::2])
    write_table("test.csv", ("en", "de"), formal_pairs[1::2])
    catalogue = polib.POFile()
    catalogue.metadata = {"Language": "de", "Content-Type": "text/plain; charset=UTF-8"}
    catalogue.extend(polib.POEntry(msgid=message) for message in messages)
    catalogue.save(str(folder / "messages.po"))


def follow(name, folder, env=None):
    """Return the commands that were run, and the guide with what they printed."""
    environment, commands = os.environ | (env or {}), []
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"

    def run(match):
        line, shown = match.groups()
        ended = subprocess.run(
            ["bash", "-c", f"({line}) 2>&1"], cwd=folder, env=environment, stdout=subprocess.PIPE
        )
        printed = _abridged(ended.stdout.decode(), folder)
        assert ended.returncode in (0, _GATE_FAILED), f"{line}\n{printed}"
        commands.append(Command(line, shown, printed, ended.returncode))
        return f"$ {line}\n{printed}"

    def read(block):
        if block["name"]:
            (folder / block["name"]).write_text(block["text"])
        if block["kind"] != "console":
            return block[0]
        return f"```console\n{_COMMAND.sub(run, block['text'])}```"

    return commands, _BLOCK.sub(read, (GUIDES / f"{name}.md").read_text())


def _abridged(output, folder):
    output = _PROGRESS.sub("…\n", output.replace(str(folder), ".").replace(str(REPOSITORY), "."))
    return re.sub(r"\b([0-9a-f]{8})[0-9a-f]{24}\b", r"\1…", output)
