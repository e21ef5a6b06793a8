"""A decoder is a module whose function `create` makes a `Translator` from a model folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mtgraph.config.settings.translate import Sampling
from mtgraph.inference.translator import Translator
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


class Decoder(Protocol):
    def create(self, folder: Path, options: Options) -> Translator: ...
