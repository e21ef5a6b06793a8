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


@dataclass(frozen=True)
class Provider:
    module: str
    pattern: str  # of what follows `provider_`
    example: str


@dataclass(frozen=True)
class Format:
    module: str
    suffixes: list[str]
    options: list[str]  # those of a dataset's reading options that it understands


@dataclass(frozen=True)
class Reward:
    module: str
    description: str
    needs_references: bool


@dataclass(frozen=True)
class Family:
    """The modules that fetch, train, decode and export a kind of model."""

    source: str
    network: str
    decoder: str
    exporter: str
    formats: list[str]
    image: str | None  # on Taskcluster, where the usual one lacks its libraries


_IMPORTERS, _FORMATS = "mtgraph.corpus.importers", "mtgraph.corpus.formats"
_TABLE_OPTIONS = ["encoding", "columns", "delimiter", "quoting"]

PROVIDERS = {
    "file": Provider(f"{_IMPORTERS}.file", r"[^\0]+", "data/train.[LANG]"),
    "url": Provider(
        f"{_IMPORTERS}.url", r"https?://[^\s/\[\]]+/\S*", "https://example.com/train.[LANG].zst"
    ),
    "opus": Provider(f"{_IMPORTERS}.opus", r"\w[\w.+-]*/\w[\w.+-]*", "Books/v1"),
    "mtdata": Provider(
        f"{_IMPORTERS}.mtdata", r"[^\s-]+(-[^\s-]+){4}", "Statmt-europarl-10-deu-eng"
    ),
    "sacrebleu": Provider(f"{_IMPORTERS}.sacrebleu", r"[\w./-]+", "wmt19"),
    "flores": Provider(f"{_IMPORTERS}.flores", "dev|devtest", "devtest"),
    "ntrex": Provider(f"{_IMPORTERS}.ntrex", "test|ntrex128", "test"),
    "tmx": Provider(f"{_IMPORTERS}.pontoon", "pontoon", "pontoon"),
    "hfp": Provider(
        f"{_IMPORTERS}.hub",
        r"\w[\w.-]*(/[\w.-]+)?(:[\w.+-]+){3,4}(@[\w.-]+)?",
        "REPO[:SUBSET]:SPLIT:SRC:TRG[@REVISION]",
    ),
    "pypi": Provider(
        f"{_IMPORTERS}.pypi", r"(?a:[A-Za-z0-9][\w.-]*==[A-Za-z0-9][\w.!+-]*)", "Django==6.1.4"
    ),
}
FORMATS = {
    "aligned": Format(f"{_FORMATS}.aligned", [], ["encoding"]),
    "tsv": Format(f"{_FORMATS}.delimited", [".tsv", ".tab"], _TABLE_OPTIONS),
    "csv": Format(f"{_FORMATS}.delimited", [".csv"], _TABLE_OPTIONS),
    "jsonl": Format(
        f"{_FORMATS}.json_lines", [".jsonl", ".ndjson", ".json"], ["encoding", "columns"]
    ),
    "parquet": Format(f"{_FORMATS}.parquet", [".parquet", ".pq"], ["columns"]),
    "xlsx": Format(f"{_FORMATS}.spreadsheet", [".xlsx", ".xlsm"], ["columns"]),
    "tmx": Format(f"{_FORMATS}.tmx", [".tmx"], ["encoding"]),
    "xliff": Format(f"{_FORMATS}.xliff", [".xliff", ".xlf", ".sdlxliff", ".mqxliff"], ["encoding"]),
    "gettext": Format(f"{_FORMATS}.gettext", [".po", ".mo"], ["encoding"]),
    "opus": Format(f"{_FORMATS}.opus_archive", [".zip"], ["encoding"]),
    "monolingual": Format(f"{_FORMATS}.monolingual", [], ["encoding"]),
    "preferences": Format(f"{_FORMATS}.preferences", [], ["encoding"]),
}
MODIFIERS_MODULE = "mtgraph.corpus.modifiers"
MODIFIERS = ["upper", "title", "typos", "punct", "noise", "inline-noise", "short"]
MODIFIERS += ["mix", "mix-cjk", "mix-nocase"]
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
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
        default_model=ENCODER,
    ),
}
FLUENCY = Scorer("mtgraph.filters.scorers.fluency", ["kenlm"])
ENGINES = {
    "torch": "mtgraph.training.engines.torch",
    "marian": "mtgraph.training.engines.marian",
}
MARIAN_DECODER = "mtgraph.inference.decoders.marian"
EXPORT_FORMATS = ["ctranslate2", "huggingface", "marian"]


def _family(name: str, formats: list[str], image: str | None) -> Family:
    roles = ("models.sources", "models.networks", "inference.decoders", "models.exporters")
    source, network, decoder, exporter = (f"mtgraph.{role}.{name}" for role in roles)
    return Family(source, network, decoder, exporter, formats, image)


FAMILIES = {
    "native": _family("native", EXPORT_FORMATS, None),
    "huggingface": _family("huggingface", ["ctranslate2", "huggingface"], "train"),
}
# By our names and by Marian's.
CRITERIA = {name: name for name in ("cross-entropy", "chrf", "bleu")} | {
    "ce-mean-words": "cross-entropy",
    "perplexity": "cross-entropy",
    "bleu-detok": "bleu",
}
COMET_MODEL = "Unbabel/wmt22-comet-da@2760a223ac957f30acfb18c8aa649b01cf1d75f2"
REWARDS = {
    name: Reward(f"mtgraph.training.rl.rewards.{name}", description, name in ("chrf", "bleu"))
    for name, description in {
        "chrf": "Sentence chrF",
        "bleu": "Smoothed sentence BLEU",
        "comet": "COMET, with references or without as its model asks",
        "embedding": "The cosine between source and translation",
        "learned": "A reward model, from `datasets.preferences`",
        "function": "Your own, as `rl.function` names it",
        "placeholders": "Penalty for lost tags and placeholders",
        "numbers": "Penalty for lost numbers",
        "urls": "Penalty for lost URLs",
        "repetition": "Penalty for repeating words or phrases",
        "language": "Penalty for another language, or a copy of the source",
    }.items()
}
