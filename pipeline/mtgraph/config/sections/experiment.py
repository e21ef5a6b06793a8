"""The `experiment` section: the language pair, and what is done with the data."""

from typing import Annotated, Literal

from mtgraph.config import mozilla, registry
from mtgraph.config.schema.declaration import Count, Section, Share
from mtgraph.config.schema.validators import Choice, Normalised, Number, expected
from mtgraph.config.sections.monolingual import DocumentScores, Fluency, SentenceLimits
from mtgraph.text import languages


def _language(value: object) -> str:
    if not isinstance(value, str) or not (language := languages.canonical(value)):
        raise expected("a language code such as de, pt-BR or zh-Hant", value)
    return language


class Rules(Section, frozen=True):
    repair: bool = True
    """Whether HTML entities and mojibake are undone."""
    max_words: Count = 150
    """The most words in a segment. Scripts without spaces are counted by their characters."""
    max_length_ratio: Annotated[float, Number(1)] = 2.5
    """How many times as long as the other one side may be."""
    min_letter_share: Share = 0.4
    """The least share of letters in a segment."""
    untranslated: bool = True
    """Whether a pair is dropped if its target is a copy of its source."""
    numbers: bool = True
    """Whether a pair is dropped if its sides have numbers and share none, or change a currency."""
    urls: bool = True
    """Whether a pair is dropped if its sides link to different hosts."""
    placeholders: bool = True
    """Whether a pair is dropped if its sides have different tags or placeholders."""
    language_id: bool = True
    """Whether a pair is dropped if a side is clearly in another language."""
    one_script: bool | None = None
    """Whether Serbian has to be in Cyrillic. The default is true for `sr-Cyrl`, and not `sr`."""


class HeldOut(Section, frozen=True):
    share: Annotated[float, Number(0, 0.3)] = 0.03
    """The share of the pairs that each held-out set takes."""
    max_pairs: Count = 2000
    """The most pairs in each held-out set."""
    seed: Annotated[int, Number(0, 2**31 - 1)] | None = None
    """The seed that chooses them, by default 1. Another one gives other sets."""
    trusted_only: bool | None = None
    """Whether they come from the trusted sets alone, and not from all training sets."""


class Scoring(Section, frozen=True):
    scorer: Annotated[str, Choice("scorer", registry.SCORERS)] = "builtin"
    """The method that scores how well each pair's sides match."""
    model: str | None = None
    """The address of a ready-made model for the scorer."""
    revision: str | None = None
    """The revision of that model, if it is on the Hugging Face Hub."""
    sha256: str | None = None
    """The checksum of that model, if it is at a URL."""
    min_fluency: Share = 0.0
    """The least fluency by KenLM that a pair needs. With 0, fluency is not measured."""
    default_threshold: Share = 0.5
    """The least score that a pair needs. With 0, pairs are not scored."""
    dataset_thresholds: dict[str, Share] = {}
    """Other thresholds for some training sets, by their names."""
    train_on: list[str] = []
    """The training sets that the scorer learns from, by default all but the small ones."""
    sample_size: Count = 100_000
    """The most pairs that the scorer learns from."""


class ExperimentSection(Section, frozen=True):
    ignored = mozilla.foreign_keys("experiment")

    src: Annotated[str, Normalised(_language)]
    """The source language."""
    trg: Annotated[str, Normalised(_language)]
    """The target language."""
    both_directions: bool = False
    """Whether `trg` to `src` is [trained too](monolingual.md#both-directions), on the same data."""
    name: str | None = None
    """The name in the report and in the list of runs, by default the language pair."""
    seed: Annotated[int, Number(0, 2**31 - 1)] = 1
    """The seed of every random choice but that of the held-out sets."""
    spm_vocab_size: Count | None = None
    """The number of pieces in the vocabulary. By default it grows with the corpus."""
    spm_sample_size: Count = 2_000_000
    """The most lines that the vocabulary is learned from."""
    spm_vocab_split: bool = False
    """Whether each language gets a vocabulary of its own."""
    corpus_max_sentences: Count | None = None
    """If there are more training pairs than this, a sample is taken."""
    dev_max_sentences: Count | None = None
    """If there are more validation pairs than this, a sample is taken."""
    deduplicate: Literal["near", "exact"] = "near"
    """Which pairs count as duplicates. `near` ignores case, punctuation and spacing."""
    best_model: Annotated[str, Choice("score", registry.CRITERIA)] = "cross-entropy"
    """The validation score by which checkpoints and teachers are chosen."""
    teacher_ensemble: Annotated[int, Number(1, 99)] = 1
    """The number of teachers to train. They differ by their seeds, and the best goes on."""
    clean: Rules = Rules()
    """The rules by which training sets are cleaned."""
    held_out: HeldOut = HeldOut()
    """The size of the validation and test sets that are held out where none are given."""
    bicleaner: Scoring = Scoring()
    """How pairs are scored, and which scores are kept."""
    mono_max_sentences_src: SentenceLimits = SentenceLimits()
    """The most sentences that are taken from `datasets.mono-src`."""
    mono_max_sentences_trg: SentenceLimits = SentenceLimits()
    """The most sentences that are taken from `datasets.mono-trg`."""
    hplt_min_doc_score: DocumentScores = DocumentScores()
    """Which documents are taken from `hplt_` sets."""
    monocleaner: Fluency = Fluency()
    """Which monolingual sentences are fluent enough."""
