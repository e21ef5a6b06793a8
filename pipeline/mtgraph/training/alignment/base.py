"""An aligner is a module with a function `align`, which links the words of a block of pairs."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mtgraph.tools.tool import Tool
from mtgraph.training.data.tokens import Segments

Indices = NDArray[np.int64]


class DirectedLinks(NamedTuple):
    """For each word, the position of one word on the other side of its pair, or `UNALIGNED`."""

    of_source: Indices
    of_target: Indices


@dataclass(frozen=True)
class AlignerTools:
    """What an aligner may need besides the words."""

    tool: Tool
    scratch: Path


class Aligner(Protocol):
    def align(self, source: Segments, target: Segments, tools: AlignerTools) -> DirectedLinks:
        """Learn from these pairs alone, and align them in each direction.

        Words are numbered from 1, alike on both sides. A segment may be empty.
        """
