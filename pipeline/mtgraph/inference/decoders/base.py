"""A decoder is a module whose function `create` makes a translator from a model folder."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from mtgraph.config.settings.translate import Access, Sampling
from mtgraph.text.glossary import Glossary
from mtgraph.tools.tool import Tool

_ADVICE = {
    "chatter": "a stricter endpoint.prompt may help",
    "cut-off": "endpoint.max-tokens allows longer replies",
    "reasoning": "endpoint.parameters can turn a model's reasoning off",
}


@dataclass(frozen=True)
class Options:
    beam_size: int
    threads: int
    scratch: Path
    int8: bool = False
    gpus: int = 0
    sampling: Sampling | None = None  # which only `torch_search` and `endpoint` do
    tool: Tool | None = None
    marian_args: Mapping[str, str] = field(default_factory=dict)
    candidates: int = 1  # the most translations of a line; beam search has at most `beam_size`
    checkpoint: Path | None = None  # a folder that survives a kill
    counts: Counter[str] = field(default_factory=Counter)  # of dropped replies, by reason
    endpoint: Access | None = None  # the server that the user has named
    glossary: Glossary | None = None  # which Firefox's engine has no use for
    uses_memory: bool = True  # that the model itself has, if any


class LineTranslator(Protocol):
    def translate(self, lines: list[str]) -> list[str]:
        """Return the best translation of each line, which is empty where there is none."""

    def candidates(self, lines: list[str]) -> list[list[str]]:
        """Return each line's distinct translations, the best first."""


class Decoder(Protocol):
    def create(self, folder: Path, options: Options) -> LineTranslator: ...


def describe_dropped(counts: Counter[str]) -> str:
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in sorted(counts.items()))
    advice = [text for reason, text in _ADVICE.items() if reason in counts]
    dropped = f"dropped {counts.total():,} of the endpoint's replies ({reasons})"
    return "; ".join([dropped, "a line without another reply has no translation", *advice])
