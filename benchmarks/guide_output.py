"""Follows the guides on Tatoeba, and writes what is printed into them. Usage: WORK_DIR [GUIDE...]

The guide to Slurm needs Debian's slurmctld, slurmd, slurm-client and munge.
"""

import contextlib
import shutil
import sys
from pathlib import Path

import tatoeba

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import guides, slurm

PAIRS, MONOLINGUAL = 25_000, 10_000
MESSAGES = ["Please try again.", "We found {count} books.", "Do you want to open the file?"]


def write_files(folder):
    parts = tatoeba.split()
    pairs = [(english, german[0]) for english, german in parts["train"]]
    english, german = zip(*pairs[PAIRS : PAIRS + 2 * MONOLINGUAL], strict=True)
    preferences = (tatoeba.preference(*each) for each in parts["preferences"])
    edits = [(each["prompt"], each["rejected"], each["chosen"]) for each in preferences]
    texts = english[:MONOLINGUAL], german[MONOLINGUAL:]
    formal = tatoeba.in_house_style(parts["dev"])[:1000]
    guides.write_files(folder, pairs[:PAIRS], *texts, edits, formal, MESSAGES)


def main(work_dir, *names):
    others = sorted(path.stem for path in guides.GUIDES.glob("*.md") if path.stem != guides.FIRST)
    first = Path(work_dir).absolute() / guides.FIRST
    for name in names or [guides.FIRST, *others]:
        shutil.rmtree(folder := first.with_name(name), ignore_errors=True)
        if folder == first:
            folder.mkdir(parents=True)
            write_files(folder)
        else:
            shutil.copytree(first, folder, symlinks=True)
        with slurm.running() if name == "slurm" else contextlib.nullcontext() as cluster:
            commands, page = guides.follow(name, folder, cluster and dict(cluster.env))
        (guides.GUIDES / f"{name}.md").write_text(page)
        print(name, [command.status for command in commands], flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
