"""Writes each image's requirements.txt from the installed environment: `make pins`.

An image holds only what its steps import, so that a new linter or a new torch leaves the
digests of the other tasks alone.
"""

from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

HERE = Path(__file__).parent
HEADING = "# Written by `make pins` from constraints.txt.\n"
TRAINING_ONLY = {"lightning", "torch"}
TRAINING_EXTRAS = ["hatchling", "pytest", "sentence-transformers", "tensorboard", "wandb"]


def needs(requirement):
    for text in metadata.requires(requirement.name) or []:
        needed = Requirement(text)
        extras = [{"extra": extra} for extra in ["", *requirement.extras]]
        if not needed.marker or any(map(needed.marker.evaluate, extras)):
            yield needed


def pinned(requirements):
    pending, seen, lines = list(requirements), set(), set()
    while pending:
        requirement = pending.pop()
        name = canonicalize_name(requirement.name)
        if (key := (name, frozenset(requirement.extras))) not in seen:
            seen.add(key)
            pending += needs(requirement)
            lines.add(f"{name}=={metadata.version(name).partition('+')[0]}\n")
    return lines


def files():
    direct = list(needs(Requirement("mtgraph[hfp,mtdata,s3]")))
    # A CUDA build of torch pins NVIDIA's libraries itself. pip and setuptools come with Python.
    known = {
        canonicalize_name(line.partition("==")[0])
        for line in (HERE.parent / "constraints.txt").read_text().splitlines()
    }
    contents = {
        "base": pinned(r for r in direct if r.name not in TRAINING_ONLY),
        "train": pinned([*direct, *map(Requirement, TRAINING_EXTRAS)]),
    }
    return {
        HERE / image / "requirements.txt": HEADING
        + "".join(sorted(line for line in lines if line.partition("==")[0] in known))
        for image, lines in contents.items()
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
