"""Aligns words with eflomal (Östling and Tiedemann, 2016), which runs as a toolchain.

It samples, and takes no seed, so its links differ a little from run to run.
"""

import tempfile
from pathlib import Path

import numpy as np

from mtgraph.training.alignment.base import AlignerTools, DirectedLinks, Indices
from mtgraph.training.data.alignments import UNALIGNED
from mtgraph.training.data.tokens import Segments

_IDENTITY_PRIOR = 1.0  # the count that a word and itself start with


def align(source: Segments, target: Segments, tools: AlignerTools) -> DirectedLinks:
    with tempfile.TemporaryDirectory(dir=tools.scratch) as name:
        folder = Path(name)
        _write_words(source, folder / "source")
        _write_words(target, folder / "target")
        shared = np.intersect1d(source.ids, target.ids).tolist()
        priors = (f"LEX\t{word}\t{word}\t{_IDENTITY_PRIOR}\n" for word in shared)
        (folder / "priors").write_text("".join(priors))
        with tools.tool.session() as call:
            call("align", folder=folder)
        return DirectedLinks(
            _read_links(folder / "reverse", source, own_side=0),
            _read_links(folder / "forward", target, own_side=1),
        )


def _write_words(side: Segments, path: Path) -> None:
    with path.open("w") as file:
        for words in np.split(side.ids, side.starts[1:]):
            print(*words.tolist(), file=file)


def _read_links(path: Path, side: Segments, own_side: int) -> Indices:
    """Read a line of links for each pair. Either direction writes a link as SOURCE-TARGET."""
    links = np.full(len(side.ids), UNALIGNED)
    with path.open() as lines:
        for start, line in zip(side.starts.tolist(), lines, strict=True):
            positions = np.array(line.replace("-", " ").split(), np.int64).reshape(-1, 2)
            links[start + positions[:, own_side]] = positions[:, 1 - own_side]
    return links
