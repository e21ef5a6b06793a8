"""A decoder is a module whose function `create` makes a translator from a model folder."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mtgraph.config.settings.translate import Sampling
from mtgraph.tools.tool import Tool


@dataclass(frozen=True)
class Options:
    beam_size: int
    threads: int
    scratch: Path
    int8: bool = False
    gpus: int = 0
    sampling: Sampling | None = None  # which only `torch_search` does
    tool: Tool | None = None
    marian_args: Mapping[str, str] = field(default_factory=dict)
    candidates: int = 1  # the most translations of a line; beam search has at most `beam_size`
    checkpoint: Path | None = None  # a folder that survives a kill
    counts: Counter[str] = field(default_factory=Counter)  # of what the decoder has to report


class LineTranslator(Protocol):
    def translate(self, lines: list[str]) -> list[str]:
        """Return the best translation of each line, which is empty where there is none."""

    def candidates(self, lines: list[str]) -> list[list[str]]:
        """Return each line's distinct translations, the best first."""


class Decoder(Protocol):
    def create(self, folder: Path, options: Options) -> LineTranslator: ...
