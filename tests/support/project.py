"""Drives mtgraph as a user does: files in a folder, and the command line."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import yaml
import zstandard

REPOSITORY = Path(__file__).parents[2]
# What only some configs have.
OCCASIONAL_KINDS = {
    "pretrained",
    "choose-teacher",
    "choose-variant",
    "prompts",
    "preferences",
    "rl-student",
    "metric-model",
    "reward-model",
    "publish",
    "earlier-data",
    "lineage",
    "evaluate-earlier",
    "score-mono",
    "check-corrections",
    "join-teachers",
    "add-memory",
    "clean-shard",
    "bicleaner-score-shard",
    "tokenize-shard",
}
MONOLINGUAL_KINDS = {
    "clean-mono",
    "merge-mono",
    "train-backward",
    "back-translate",
    "merge-synthetic",
}
STUDENT_KINDS = {
    *("distill", "choose-translations", "merge-distilled", "vocab-student", "tokenize-student"),
    *("align", "shortlist", "train-student", "quantize"),
}
TINY_TEACHER = {
    "model": "nano",
    "epochs": 6,
    "width": 32,
    "feed-forward": 64,
    "encoder-layers": 1,
    "decoder-layers": 1,
    "batch-tokens": 400,
    "learning-rate": 0.01,
}


@dataclass
class Project:
    folder: Path
    env: dict = field(default_factory=dict)

    def write_pairs(self, name, pairs, languages=("en", "de")):
        """Returns the dataset's name."""
        for language, segments in zip(languages, zip(*pairs, strict=True), strict=True):
            text = "".join(f"{segment}\n" for segment in segments)
            (self.folder / f"{name}.{language}").write_bytes(text.encode())
        return f"file_{name}.[LANG]"

    def configure(self, train, *, devtest=(), test=(), experiment=None, **sections):
        config = {
            "experiment": {"src": "en", "trg": "de", **(experiment or {})},
            "datasets": {"train": list(train), "devtest": list(devtest), "test": list(test)}
            | sections.pop("datasets", {}),
            **sections,
        }
        (self.folder / "run.yml").write_text(yaml.safe_dump(config))

    def edit_code(self, path, old, new):
        """From now on it runs a copy of mtgraph, in which this text has been replaced."""
        copy = self.folder / "edited"
        for name in () if copy.exists() else ("pipeline", "taskcluster", "configs", "toolchains"):
            shutil.copytree(REPOSITORY / name, copy / name)
        file = copy / "pipeline" / "mtgraph" / path
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new, 1))
        self.env["PYTHONPATH"] = str(copy / "pipeline")

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "mtgraph", *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | self.env,
            encoding="utf-8",
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )

    def mtgraph(self, *arguments, status=0, stdin=""):
        process = self.start(*arguments, stdin=subprocess.PIPE)
        stdout, stderr = process.communicate(stdin, timeout=1200)
        assert process.returncode == status, stderr
        assert "Traceback" not in stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def json(self, *arguments, status=0):
        return json.loads(self.mtgraph(*arguments, "--json", status=status).stdout)

    def plan(self, *arguments):
        return Tasks(self.mtgraph("plan", "run.yml", "--json", *arguments))

    def run(self, *arguments, status=0):
        return Tasks(self.mtgraph("run", "run.yml", "--json", *arguments, status=status))


class Tasks(list):
    def __init__(self, result):
        super().__init__(json.loads(result.stdout)["tasks"])
        self.stderr = result.stderr

    @staticmethod
    def output_of(task):
        return Path(task["artifacts"])

    def outputs(self, kind):
        return [self.output_of(task) for task in self if task["kind"] == kind]

    def output(self, kind):
        [only] = self.outputs(kind)
        return only

    def stats(self, kind):
        return json.loads((self.output(kind) / "stats.json").read_text())

    def pairs(self, kind, name="corpus", languages=("en", "de")):
        return read_pairs(self.output(kind), name, languages)

    def kinds(self, state):
        return {task["kind"] for task in self if task["state"] == state}

    def changed_since(self, other):
        """The kinds that have a digest which the other graph lacks."""
        known = {task["digest"] for task in other}
        return {task["kind"] for task in self if task["digest"] not in known}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def read_pairs(folder, name="corpus", languages=("en", "de")):
    """Splits as eagerly as any tool would, so that a stray line end shows."""
    sides = []
    for language in languages:
        with zstandard.open(folder / f"{name}.{language}.zst") as file:
            sides.append(file.read().decode().splitlines())
    return list(zip(*sides, strict=True))
