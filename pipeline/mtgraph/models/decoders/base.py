"""What every decoder offers. Each is a module with a function `create`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mtgraph.models.folder import StoredModel
from mtgraph.tools.tool import Tool

Search = Callable[[list[list[int]]], list[list[int]]]  # the best translation of each source


@dataclass(frozen=True)
class Options:
    beam_size: int
    threads: int
    scratch: Path
    gpus: int = 0
    tool: Tool | None = None
    marian_args: Mapping[str, str] = field(default_factory=dict)


class Decoder(Protocol):
    def create(self, model: StoredModel, options: Options) -> Search: ...
