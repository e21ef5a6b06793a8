"""Disturbs runs of a small graph at random moments, and checks that the next run mends it all.

Each round removes a few entries, so that there is work to do, and injects one fault into the run
that does it. Then the same command must leave the artifacts of an undisturbed run, and no more.
The seed fixes what is done and when, but not how far the run has got by then.
"""

import argparse
import contextlib
import errno
import hashlib
import json
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from support import toy
from support.project import TINY_TEACHER, Project

# In namespaces of its own, anyone may mount a disk that is small enough to fill.
UNSHARE = ["unshare", "--user", "--map-root-user", "--mount"]
_MARK = "MTGRAPH_FAULTS"
_WITH_TIMES = ("report.html", "speed.json")


class Harness:
    def __init__(self, folder, seed, target):
        self.random, self.target = random.Random(seed), f"--target={target}"
        self.project = Project(folder, {_MARK: str(folder), "XDG_CACHE_HOME": str(folder / "xdg")})
        self.work = folder / ".mtgraph"
        self.work.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "small", self.work], check=True)
        noisy, _ = toy.misalign(toy.pairs(500), 0.05)
        self.project.configure(
            [
                self.project.write_pairs("noisy", noisy),
                {"name": self.project.write_pairs("good", toy.pairs(300, 500)), "trusted": True},
            ],
            experiment={"spm-vocab-size": 400},
            teacher=TINY_TEACHER | {"dropout": 0.1},
            rl={"steps": 4, "prompts": 4},
            gate={},
            resources={"cores": 1},
        )
        tasks = self.project.run(self.target)
        self.expected = artifacts(tasks)
        self.entries = {t["label"]: Path(t["artifacts"]).parent for t in tasks}
        self.parents = {t["label"]: t["dependencies"] for t in tasks}
        self.seconds = {
            label: json.loads((entry / "manifest.json").read_text())["seconds"]
            for label, entry in self.entries.items()
        }

    def round(self, fault):
        """The disturbed run's exit status, or None if the fault came too late to strike."""
        removed = self.random.sample(list(self.entries), self.random.choice([1, 1, 2]))
        for label in removed:
            shutil.rmtree(self.entries[label])
        self.victim = removed[0]
        self.run = self.start()
        if self.random.random() < 0.1 and fault != Harness.kill_a_task:
            time.sleep(self.random.uniform(0, 1.5))  # while it plans
        else:
            room = self.work / "running" / self.entries[self.victim].name
            while not room.exists() and self.run.poll() is None:
                time.sleep(0.005)
            # Late more often than early: a step begins with its imports.
            time.sleep(self.seconds[self.victim] * self.random.betavariate(3, 1))
        has_struck = self.run.poll() is None and fault(self) is not False
        self.finish(self.run)
        (self.work / "filler").unlink(missing_ok=True)
        self.check()
        return self.run.returncode if has_struck else None

    def start(self):
        return self.project.start("run", "run.yml", "--json", self.target)

    def finish(self, run):
        stdout, stderr = run.communicate(timeout=600)
        assert_no_traceback(stderr)
        return stdout, stderr

    def check(self):
        tasks = self.project.run(self.target)
        found = artifacts(tasks)
        wrong = [
            name for name in found | self.expected if found.get(name) != self.expected.get(name)
        ]
        assert not wrong, f"wrong or lost: {wrong}"
        left = [p for name in ("locks", "leases", "running") for p in self.work.glob(f"{name}/*")]
        assert not left, f"left behind: {left}"
        assert not (alive := self.processes()), f"still running: {alive}"
        for record in self.work.glob("runs/*"):
            shutil.rmtree(record)

    def processes(self):
        mark = self.project.env[_MARK]
        every = psutil.process_iter(["environ"])
        return [process for process in every if (process.info["environ"] or {}).get(_MARK) == mark]

    def some_file(self):
        """Mostly one that the running task reads."""
        near = self.parents[self.victim] if self.random.random() < 0.7 else []
        entry = self.entries[self.random.choice(near or list(self.entries))]
        files = [entry / "manifest.json", *sorted(entry.glob("output/**/*"))]
        if self.random.random() < 0.5:
            files = sorted(self.work.glob("checkpoints/*/*")) or files
        return self.random.choice([path for path in files if not path.is_dir()])

    def kill_the_runner(self):
        self.run.send_signal(self.random.choice([signal.SIGKILL] * 2 + [signal.SIGTERM]))

    def kill_a_task(self):
        with contextlib.suppress(psutil.NoSuchProcess):
            if family := psutil.Process(self.run.pid).children(recursive=True):
                number = self.random.choice([signal.SIGKILL, signal.SIGTERM])
                return self.random.choice(family).send_signal(number)
        return False

    def fill_the_disk(self):
        spare = self.random.choice([0, 0, 4, 16, 64]) * 1024
        with (self.work / "filler").open("wb", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            filler.truncate(filler.tell() - spare)

    def damage_a_file(self):
        path = self.some_file()
        with contextlib.suppress(FileNotFoundError), path.open("r+b") as file:
            if content := file.read():
                file.seek(place := self.random.randrange(len(content)))
                if self.random.random() < 0.3:
                    return file.truncate()
                return file.write(bytes([content[place] ^ self.random.choice([1, 0xFF])]))
        return False

    def delete_an_entry(self):
        if not (path := self.some_file()).exists():
            return False
        if self.random.random() < 0.5:
            return path.unlink(missing_ok=True)
        entry = next(
            p for p in path.parents if p.parent.name == "checkpoints" or p in self.entries.values()
        )
        return shutil.rmtree(entry, ignore_errors=True)

    def start_a_second_run(self):
        """Nothing is broken here, so both must succeed, and no task may be built twice."""
        second, built = self.start(), Counter()
        for run in (self.run, second):
            stdout, stderr = self.finish(run)
            assert run.returncode == 0, stderr
            built.update(t["label"] for t in json.loads(stdout)["tasks"] if t["state"] == "done")
        assert set(built.values()) == {1}, built


FAULTS = [
    Harness.kill_the_runner,
    Harness.kill_a_task,
    Harness.fill_the_disk,
    Harness.damage_a_file,
    Harness.delete_an_entry,
    Harness.start_a_second_run,
]


def assert_no_traceback(stderr):
    """None is excused: the faults send SIGKILL or SIGTERM, and Python prints nothing for those."""
    assert "Traceback (most recent call last)" not in stderr, stderr


def artifacts(tasks):
    """Checksums of our own, by task and file."""
    return {
        f"{task['label']}/{path.relative_to(task['artifacts'])}": (
            path.name in _WITH_TIMES or hashlib.sha256(path.read_bytes()).hexdigest()
        )
        for task in tasks
        for path in Path(task["artifacts"]).rglob("*")
        if path.is_file() and path.name != "events.jsonl"
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=len(FAULTS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--target", default="all")
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.inside:
        with tempfile.TemporaryDirectory() as folder:
            again = [sys.executable, "-m", "support.faults", *sys.argv[1:], f"--inside={folder}"]
            sys.exit(subprocess.call([*UNSHARE, *again]))

    harness, struck, stopped = (
        Harness(Path(options.inside), options.seed, options.target),
        Counter(),
        Counter(),
    )
    while (number := struck.total()) < options.count:
        fault = FAULTS[number % len(FAULTS)]
        if (status := harness.round(fault)) is not None:
            name = fault.__name__.replace("_", " ")
            struck[name] += 1
            stopped[name] += status != 0
            print(
                f"{number + 1:4}  {name} during {harness.victim}: exit status {status}", flush=True
            )
    for name, count in struck.items():
        print(f"{name}: {count}, of which {stopped[name]} stopped the run")
    print(f"{struck.total()} faults left no wrong or lost artifact, no process and no lock")


if __name__ == "__main__":
    main()
