"""The one schema of the config: every key, with its default and its meaning."""

import voluptuous as vol

from mtgraph.config import mozilla, registry, stages, toolchains
from mtgraph.config.schema.validators import (
    COUNT,
    FOREIGN,
    SHARE,
    Anything,
    Argument,
    Choice,
    Column,
    Flag,
    Language,
    ListOf,
    MappingOf,
    Number,
    OneOrMore,
    Section,
    Stage,
    Text,
    Validator,
    optional,
    required,
)
from mtgraph.config.sections.evaluation import CEILINGS, EVALUATION, FLOORS, GATE, PUBLISH
from mtgraph.config.sections.rl import RL
from mtgraph.config.sections.slurm import SLURM
from mtgraph.config.sections.teacher import TEACHER

_RULES: list[tuple[str, str, object, Validator]] = [
    ("repair", "Undo HTML entities and mojibake", True, Flag()),
    ("max-words", "Longest segment kept, in words or their equal", 150, COUNT),
    ("max-length-ratio", "How much longer one side may be", 2.5, Number(1)),
    ("min-letter-share", "Least share of letters in a segment", 0.4, SHARE),
    ("untranslated", "Drop pairs whose target is a copy of the source", True, Flag()),
    ("numbers", "Drop pairs whose sides have numbers and share none", True, Flag()),
    ("urls", "Drop pairs whose sides link to different hosts", True, Flag()),
    ("placeholders", "Drop pairs whose tags or placeholders differ", True, Flag()),
    ("language-id", "Drop pairs that are clearly in another language", True, Flag()),
]
_CLEAN = Section({optional(key, text, default): check for key, text, default, check in _RULES})
_OWN_CLEAN = Section({optional(key, text): check for key, text, _, check in _RULES})


def _mozillas(section: str) -> dict[vol.Marker, Validator]:
    """The keys that are taken so that Mozilla's configs load, and reported when they do."""
    keys = (key.rpartition(".") for key in mozilla.FOREIGN_KEYS)
    return {optional(key, FOREIGN): Anything() for parent, _, key in keys if parent == section}


_HELD_OUT = Section(
    {
        optional("share", "Share of the pairs that each held-out set takes", 0.03): Number(0, 0.3),
        optional("max-pairs", "Largest size of each held-out set", 2000): COUNT,
    }
)

_BICLEANER = Section(
    {
        optional("scorer", "What scores the pairs", "builtin"): Choice("scorer", registry.SCORERS),
        optional("model", "A ready-made model for the scorer: a path, URL or Hub name"): Text(),
        optional("revision", "Of a model on the Hugging Face Hub"): Text(),
        optional("sha256", "Of a language pack at a URL"): Text(),
        optional("min-fluency", "Least KenLM fluency kept; 0 skips that filter", 0.0): SHARE,
        optional("default-threshold", "Least score kept; 0 skips scoring", 0.5): SHARE,
        optional("dataset-thresholds", "Thresholds by dataset name", {}): MappingOf(SHARE),
        optional("train-on", "Training sets that the scorer learns from; else all", []): ListOf(
            Text()
        ),
        optional("sample-size", "Most pairs that the scorer learns from", 100_000): COUNT,
    }
)

_EXPERIMENT = Section(
    {
        optional("name", "Shown in the report; else the language pair"): Text(),
        required("src", "Source language"): Language(),
        required("trg", "Target language"): Language(),
        optional("seed", "Seeds every random choice", 1): Number(0, 2**31 - 1, whole=True),
        optional("spm-vocab-size", "Pieces in the vocabulary; else by corpus size"): COUNT,
        optional("spm-sample-size", "Most lines that it is learned from", 2_000_000): COUNT,
        optional("spm-vocab-split", "A vocabulary for each language", False): Flag(),
        optional("corpus-max-sentences", "Train on a sample of this many pairs"): COUNT,
        optional("dev-max-sentences", "Validate on a sample of this many pairs"): COUNT,
        optional("deduplicate", "`near` is blind to case, punctuation and spacing", "near"): Choice(
            "way", ["near", "exact"]
        ),
        optional(
            "best-model", "The validation score that chooses a teacher", "cross-entropy"
        ): Choice("score", registry.CRITERIA),
        optional("teacher-ensemble", "Teachers to train, which differ by seed", 1): Number(
            1, 99, True
        ),
        **_mozillas("experiment"),
        optional("clean", "Cleaning rules", {}): _CLEAN,
        optional("held-out", "Validation and test sets, where none are given", {}): _HELD_OUT,
        optional("bicleaner", "Scoring and filtering of pairs", {}): _BICLEANER,
    }
)

_ANY_DATASET: dict[vol.Marker, Validator] = {
    required("name", "`provider_name`"): Text(),
    optional("limit", "Take only the first pairs"): COUNT,
    optional("sha256", "Checksum of the download, or a list with each one's"): OneOrMore(Text()),
    optional("format", "Where the file's name does not tell"): Choice("format", registry.FORMATS),
    optional("encoding", "Of a file that is not Unicode, such as `cp1252`"): Text(),
    optional("columns", "Source and target, by heading or by position from 1"): ListOf(Column()),
    optional("delimiter", "Between a table's columns"): Text(),
    optional("quoting", "Whether quotation marks enclose a table's cells"): Flag(),
}
_TRAINING_SET = Section(
    {
        **_ANY_DATASET,
        optional("trusted", "Neither filtered nor scored", False): Flag(),
        optional("weight", "How often an epoch holds each of its pairs", 1.0): Number(0.001, 1000),
        optional("clean", "Rules for this set alone"): _OWN_CLEAN,
    },
    shorthand="name",
)
_EVALUATION_SET = Section(_ANY_DATASET, shorthand="name")
_TEST_SET = Section(
    {
        **_ANY_DATASET,
        optional("references", "Files with further translations, line for line"): OneOrMore(Text()),
        optional("floors", "The gate's, for this set"): FLOORS,
        optional("ceilings", "The gate's, for this set"): CEILINGS,
    },
    shorthand="name",
)
_PREFERENCES = Section(
    {
        **_ANY_DATASET,
        optional("held-out", "Only measures the reward model; else 15% do", False): Flag(),
    },
    shorthand="name",
)

_DATASETS = Section(
    {
        optional("train", "Training sets; only a pretrained model needs none", []): ListOf(
            _TRAINING_SET
        ),
        **_mozillas("datasets"),
        optional("devtest", "Validation sets; else held out", []): ListOf(_EVALUATION_SET),
        optional("test", "Test sets; else held out", []): ListOf(_TEST_SET),
        optional("prompts", "What RL translates; else the training pairs", []): ListOf(
            _EVALUATION_SET
        ),
        optional("preferences", "What the `learned` reward learns from", []): ListOf(_PREFERENCES),
    }
)

_MARIAN_ARGS = Section(
    {
        **_mozillas("marian-args"),
        optional("training-teacher", "Options for `engine: marian`", {}): MappingOf(Argument()),
        optional("decoding-teacher", "With any, Marian decodes the tests", {}): MappingOf(
            Argument()
        ),
    }
)

_DECODING = Section(
    {
        optional("beam-size", "Hypotheses kept in beam search", 4): COUNT,
        optional("int8", "Decode with weights of 8 bits", False): Flag(),
    }
)

_EXPORT = Section(
    {
        optional("formats", "The forms to write; else all that the model has"): ListOf(
            Choice("format", registry.EXPORT_FORMATS)
        ),
        optional("int8", "Weights of 8 bits in CTranslate2's form", False): Flag(),
    }
)

_TRACKING = Section(
    {
        optional("tensorboard", "A folder for TensorBoard's logs"): Text(),
        optional("wandb", "`PROJECT` or `ENTITY/PROJECT` at Weights & Biases"): Text(),
    }
)

_RESOURCES = Section(
    {
        optional("cores", "Most cores to use; else all"): COUNT,
        optional("gpus", "GPUs to use, which must be there; else all"): Number(0, whole=True),
        optional("processes", "Processes that train together where there is no GPU", 1): COUNT,
        optional("loader-workers", "Processes that prepare batches; else two for each GPU"): Number(
            0, whole=True
        ),
    }
)

_CACHE = Section(
    {
        required("location", "A folder, or an address that fsspec knows, such as `s3://…`"): Text(),
        optional("write", "Add this run's results to it; else it is only read", False): Flag(),
    }
)

_WORKER_CLASS = Choice("worker class", ["spot", "standard", "gcp-spot", "gcp-standard"])
_WORKER_CLASSES = Section(
    {
        optional("default", "For the kinds not named here; else each kind's own"): _WORKER_CLASS,
        **{optional(kind, "For this kind"): _WORKER_CLASS for kind in stages.kinds()},
    }
)
_TASKCLUSTER = Section(
    {
        optional("worker-classes", "Pre-emptible workers, or standard ones", {}): _WORKER_CLASSES,
        optional("chain", "Tasks in which each training continues, a day each", 1): Number(
            1, 4, True
        ),
        **_mozillas("taskcluster"),
    }
)

_KIND = Stage(beyond="report")
_REUSE: dict[vol.Marker, Validator] = {
    optional("previous-group-ids", "Taskcluster groups to reuse tasks of", []): ListOf(Text()),
    optional("start-stage", "The first kind that is not taken from those groups"): _KIND,
    optional("start-task-prefix", "Another name for `start-stage`"): _KIND,
}
REUSE_KEYS = [str(key) for key in _REUSE]

ROOT = Section(
    {
        required("experiment", "The language pair and the treatment of the data"): _EXPERIMENT,
        required("datasets", "The corpora"): _DATASETS,
        optional("teacher", "Supervised training", {}): TEACHER,
        optional("rl", "Reinforcement learning; none without this section"): RL,
        optional("decoding", "Translation of the test sets", {}): _DECODING,
        optional("evaluation", "What is measured on the test sets", {}): EVALUATION,
        optional("gate", "What the best model must reach; none without this section"): GATE,
        optional("publish", "Where a model that passes goes; nowhere without this"): PUBLISH,
        optional("export", "The final model, for other programs", {}): _EXPORT,
        optional("tracking", "Where else the metrics go; changes no digest", {}): _TRACKING,
        optional("marian-args", "Marian's own options, without their dashes", {}): _MARIAN_ARGS,
        optional("toolchains", "To build although no task needs them", []): ListOf(
            Choice("toolchain", toolchains.known())
        ),
        optional("resources", "What a run may use; changes no digest", {}): _RESOURCES,
        optional("cache", "One that machines share; changes no digest"): _CACHE,
        optional("slurm", "The jobs of `run --on slurm`; changes no digest", {}): SLURM,
        optional(
            "target-stage", "The kind to stop at, or one of Mozilla's stages", stages.WHOLE_GRAPH
        ): Stage(beyond=stages.WHOLE_GRAPH),
        **_mozillas(""),
        **_REUSE,
        optional("taskcluster", "Workers on Taskcluster; changes no digest", {}): _TASKCLUSTER,
    }
)
SCHEMA = vol.Schema(ROOT)
