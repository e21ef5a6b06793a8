"""Aligns the words of two files in both directions."""

import os
import tempfile
from pathlib import Path

import eflomal


def align(folder: str) -> None:
    """Reads `source`, `target` and `priors` in the folder, and writes `forward` and `reverse`."""
    os.chdir(folder)
    tempfile.tempdir = folder  # eflomal copies the corpus, which may not fit into /tmp
    priors = Path("priors").read_text().splitlines()
    with Path("source").open() as source, Path("target").open() as target:
        eflomal.Aligner().align(
            source,
            target,
            links_filename_fwd="forward",
            links_filename_rev="reverse",
            priors_input=priors,
        )
