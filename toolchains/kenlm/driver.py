"""Language models over segments whose tokens are separated by spaces."""

import functools
import subprocess
import tempfile
from pathlib import Path

import kenlm


def train(segments: list[str], order: int, model: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        arpa = Path(folder) / "model.arpa"
        options = ["--discount_fallback", "--memory=1G", f"--temp_prefix={folder}/"]
        subprocess.run(
            ["lmplz", f"--order={order}", f"--arpa={arpa}", *options],
            input="".join(f"{segment}\n" for segment in segments).encode(),
            check=True,
        )
        subprocess.run(["build_binary", "trie", arpa, model], check=True)


def log_probabilities(model: str, segments: list[str]) -> list[float]:
    """To the base 10, for each whole segment."""
    return [_loaded(model).score(segment) for segment in segments]


_loaded = functools.cache(kenlm.Model)
