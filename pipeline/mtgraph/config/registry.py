"""The interchangeable parts that a config chooses by name, and the modules that hold them.

No step imports this. A task is handed the modules that it uses, so only those are hashed.
"""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Scorer:
    module: str
    toolchains: list[str] = field(default_factory=list)
    uses_gpu: bool = False
    takes: Literal["no model", "a pack", "a hub model"] = "no model"
    default_model: str | None = None  # without any model, a scorer is trained


IMPORTERS = {
    "file": "mtgraph.corpus.importers.file",
    "pypi": "mtgraph.corpus.importers.pypi",
}
SCORERS = {
    "builtin": Scorer("mtgraph.filters.scorers.builtin"),
    "bicleaner": Scorer("mtgraph.filters.scorers.bicleaner", ["bicleaner"], takes="a pack"),
    "bicleaner-ai": Scorer(
        "mtgraph.filters.scorers.bicleaner_ai",
        ["bicleaner-ai"],
        uses_gpu=True,
        takes="a hub model",
        default_model="bitextor/bicleaner-ai-full-en-xx",
    ),
    "embedding": Scorer(
        "mtgraph.filters.scorers.embedding",
        uses_gpu=True,
        takes="a hub model",
        default_model="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ),
}
FLUENCY = Scorer("mtgraph.filters.scorers.fluency", ["kenlm"])
ENGINES = {
    "torch": "mtgraph.training.engines.torch",
    "marian": "mtgraph.training.engines.marian",
}
DECODERS = {
    "ctranslate2": "mtgraph.models.decoders.ctranslate2",
    "marian": "mtgraph.models.decoders.marian",
}
REWARDS = {
    "chrf": "mtgraph.rl.rewards.chrf",
    "bleu": "mtgraph.rl.rewards.bleu",
}
