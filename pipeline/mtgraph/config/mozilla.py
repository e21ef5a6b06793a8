"""The configs of mozilla/translations, in all their generations: what each key means here.

A key is honoured, approximated, or not done yet. The last two are never passed over in silence:
`check` and `run` print their rows.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from mtgraph.config import stages
from mtgraph.config.sections.teacher import Hyperparameters

Status = Literal["honoured", "approximated", "not done yet"]


@dataclass(frozen=True)
class Row:
    keys: list[str]
    status: Status
    meaning: str

    def markdown(self) -> str:
        keys = ", ".join(f"`{key}`" for key in self.keys)
        return f"| {keys} | {self.status} | {self.meaning} |"


def _row(keys: str, status: Status, meaning: str, under: str = "") -> Row:
    return Row([under + key for key in keys.split()], status, meaning)


_EXPERIMENT = "experiment."

TABLE = [
    _row(
        "name src trg spm-vocab-size spm-sample-size spm-vocab-split", "honoured", "", _EXPERIMENT
    ),
    _row("corpus-max-sentences dev-max-sentences", "honoured", "", _EXPERIMENT),
    _row(
        "bicleaner", "honoured", "Bicleaner AI's multilingual model gives the scores", _EXPERIMENT
    ),
    _row("train devtest test", "honoured", "", "datasets."),
    _row("decoding-teacher", "honoured", "Marian decodes the test sets", "marian-args."),
    _row(
        "target-stage start-stage start-task-prefix previous-group-ids previous_group_ids",
        "honoured",
        "stage names are mapped to kinds",
    ),
    _row("taskcluster.worker-classes", "honoured", "for the kinds that exist here"),
    _row(
        "training-teacher training-teacher-base",
        "approximated",
        "Marian trains the `big` preset, without augmentation, for at most `teacher.epochs`",
        "marian-args.",
    ),
    _row(
        "use-opuscleaner opuscleaner-mode",
        "approximated",
        "mtgraph's own rules clean; see `experiment.clean`",
        _EXPERIMENT,
    ),
    _row(
        "spm-norm-rule",
        "approximated",
        "text is normalised to NFC, and the vocabulary changes nothing",
        _EXPERIMENT,
    ),
    _row(
        "teacher-mode",
        "approximated",
        "real and synthetic pairs mix as `back-translation` says",
        _EXPERIMENT,
    ),
    _row("best-model", "honoured", "", _EXPERIMENT),
    _row("teacher-ensemble", "honoured", "they translate together for the student", _EXPERIMENT),
    _row(
        "continuation experiment.pretrained-models",
        "approximated",
        "the first teacher named is used or fine-tuned, with a new optimiser even for `continue`; "
        "so are the backward model, which must be a transformer, and the student; "
        "of the corpora, only the distilled one is used, and it is aligned anew; "
        "a vocabulary without a model is learned anew",
    ),
    _row("vocab", "not done yet", "the vocabulary is learned anew", _EXPERIMENT),
    _row("mono-trg", "honoured", "it is back-translated", "datasets."),
    _row("mono-src", "honoured", "the teacher translates it for the student", "datasets."),
    _row(
        "mono-max-sentences-src mono-max-sentences-trg hplt-min-doc-score",
        "honoured",
        "",
        _EXPERIMENT,
    ),
    _row(
        "monocleaner",
        "approximated",
        "the thresholds apply to a KenLM model of the parallel corpus, which has its own scale",
        _EXPERIMENT,
    ),
    _row(
        "experiment.backward-model",
        "approximated",
        "it is `backward.model`, and must be a transformer",
    ),
    _row(
        "training-backward",
        "approximated",
        "Marian trains the `base` transformer, and not a recurrent model",
        "marian-args.",
    ),
    _row(
        "decoding-backward",
        "approximated",
        "mtgraph back-translates, with this `beam-size`; the other options are not used",
        "marian-args.",
    ),
    _row(
        "taskcluster.split-chunks",
        "approximated",
        "it is the `shards` of `back-translation` and `distillation`",
    ),
    _row("marian-args.training-teacher-finetuned", "not done yet", "training has one stage"),
    _row("student-model", "honoured", "it is `student.model`, with the SSRU decoder", _EXPERIMENT),
    _row(
        "training-student",
        "honoured",
        "Marian trains the student, for at most `student.epochs`",
        "marian-args.",
    ),
    _row(
        "training-student-finetuned",
        "approximated",
        "the student is quantised without further training, and evaluated before and after",
        "marian-args.",
    ),
    _row(
        "teacher-decoder split-length",
        "approximated",
        "CTranslate2 distils on a CPU, and PyTorch on a GPU, in `distillation.shards` parts",
        _EXPERIMENT,
    ),
    _row("wandb-publication", "approximated", "metrics go where `tracking.wandb` says"),
    _row(
        "experiment.archive-corpora taskcluster.upload-bucket",
        "approximated",
        "models and corpora go where `publish` says",
    ),
    _row(
        "existing_tasks",
        "not done yet",
        "it is ignored; tasks are reused through the cache, or by `previous-group-ids`",
    ),
]

_RENAMED = {
    "previous_group_ids": "previous-group-ids",
    "marian-args.training-teacher-base": "marian-args.training-teacher",
}
# Those that mean something in any config.
_NATIVE = {
    "marian-args.training-teacher",
    "marian-args.training-backward",
    "experiment.monocleaner",
}
_TRANSLATED = {*_RENAMED, "experiment.student-model"}
FOREIGN_KEYS = [
    key
    for row in TABLE
    for key in row.keys
    if (row.status != "honoured" or key in _TRANSLATED) and key not in _NATIVE
]
_CONTINUED_TEACHER = [
    "continuation.models.teacher",
    "continuation.teacher",
    "experiment.pretrained-models.train-teacher-model",
    "experiment.pretrained-models.train-teacher",
]
_NO_MODEL = "NOT-YET-SUPPORTED"  # what Mozilla's older configs have where they name none
_CONTINUED_BACKWARD = [
    "continuation.models.backwards",
    "continuation.backwards",
    "experiment.pretrained-models.backtranslations-train-backwards-model",
    "experiment.pretrained-models.train-backwards",
]
_CONTINUED_STUDENT = ["continuation.models.student", "experiment.pretrained-models.train-student"]
_VOCABULARY_SIZE = 32_000


def foreign_keys(section: str) -> tuple[str, ...]:
    """Return the keys of a section that are taken only so that Mozilla's configs load."""
    keys = (key.rpartition(".") for key in FOREIGN_KEYS)
    return tuple(key for parent, _, key in keys if parent == section)


def is_mozillas(data: Any) -> bool:
    return _implies_marian(data) or any(_find(data, key) for key in FOREIGN_KEYS)


def _implies_marian(data: Any) -> bool:
    return isinstance(data, dict) and "marian-args" in data and "teacher" not in data


def translated(data: Any) -> Any:
    """The config in our keys, with the defaults that Mozilla's pipeline would have applied."""
    if not is_mozillas(data):
        return data
    data = copy.deepcopy(data)
    for old, new in _RENAMED.items():
        if place := _find(data, old):
            section, key = place
            section.setdefault(new.rpartition(".")[2], section.pop(key))
    for key in ("start-stage", "start-task-prefix"):
        if data.get(key, key) in ("", None):
            del data[key]
    if not data.get("previous-group-ids"):  # as there, a start stage alone does nothing
        data.pop("start-stage", None)
    if _value(data, "datasets.mono-trg"):
        _add_back_translation(data)
    if _value(data, "experiment.student-model") or _value(data, "marian-args.training-student"):
        _add_student(data)
    if isinstance(data.get("experiment"), dict) and _implies_marian(data):
        experiment = data["experiment"]
        data["teacher"] = {"engine": "marian", "model": "big"}
        experiment.setdefault("spm-vocab-size", _VOCABULARY_SIZE)
        if isinstance(bicleaner := experiment.setdefault("bicleaner", {}), dict):
            bicleaner.setdefault("scorer", "bicleaner-ai")
    if isinstance(data.setdefault("teacher", {}), dict):
        data["teacher"] |= _continued(data, _CONTINUED_TEACHER)
    if isinstance(classes := _value(data, "taskcluster.worker-classes"), dict):
        data["taskcluster"]["worker-classes"] = dict(_worker_classes(classes))
    return data


def _add_back_translation(data: dict[str, Any]) -> None:
    """Fill in our own sections, but for the keys that the config has there already."""
    backward = _continued(data, _CONTINUED_BACKWARD)
    if backward and "epochs" not in backward:  # It is to be trained further.
        backward["epochs"] = Hyperparameters().epochs
    if (model := _value(data, "experiment.backward-model")) and model != _NO_MODEL:
        backward = backward or {"model": model}
    if _implies_marian(data):
        backward = {"engine": "marian", "model": "base"} | backward
    translation: dict[str, Any] = {}
    if beam_size := str(_value(data, "marian-args.decoding-backward.beam-size") or ""):
        translation = {
            "search": "beam",
            "beam-size": int(beam_size) if beam_size.isdecimal() else beam_size,
        }
    if chunks := _value(data, "taskcluster.split-chunks"):
        translation["shards"] = chunks
    _fill_in(data, {"backward": backward, "back-translation": translation})


def _add_student(data: dict[str, Any]) -> None:
    student = _continued(data, _CONTINUED_STUDENT) or {
        "model": _value(data, "experiment.student-model") or "tiny",
        "decoder": "ssru",
    }
    student.pop("epochs", None)  # A student is always trained.
    if _implies_marian(data) or _value(data, "marian-args.training-student"):
        student |= {"engine": "marian", "aligner": "eflomal"}
    chunks = _value(data, "taskcluster.split-chunks")
    _fill_in(data, {"student": student, "distillation": {"shards": chunks} if chunks else {}})
    if (name := _distilled_corpus(data)) and isinstance(data.get("datasets"), dict):
        data["datasets"].setdefault("distilled", [name])


def _distilled_corpus(data: dict[str, Any]) -> str | None:
    """Return the dataset's name for two URLs that differ only in their languages."""
    names = {
        str(_value(data, f"continuation.corpora.distillation.{side}")).replace(
            f".{_value(data, f'experiment.{side}')}.", ".[LANG]."
        )
        for side in ("src", "trg")
    }
    [name, *others] = names
    return f"url_{name}" if "[LANG]" in name and not others else None


def _fill_in(data: dict[str, Any], sections: dict[str, dict[str, Any]]) -> None:
    for section, implied in sections.items():
        if implied and isinstance(written := data.get(section) or {}, dict):
            data[section] = ({} if "model" in written else implied) | written


def _continued(data: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    """Return the keys of a section like `teacher`, for the model that one of these keys names."""

    def mapping(dotted: str) -> dict[str, Any]:
        value = _value(data, dotted)
        return value if isinstance(value, dict) else {}

    continued = next(filter(None, map(mapping, keys)), {})
    urls = continued.get("urls") or continued.get("url")
    if not urls:
        return {}
    section = {"model": urls[0] if isinstance(urls, list) else urls}
    if vocabularies := mapping("continuation.vocab"):
        sides = ("trg", "src") if keys == _CONTINUED_BACKWARD else ("src", "trg")
        section["vocabulary"] = [vocabularies.get(side) for side in sides]
    return section | ({"epochs": 0} if continued.get("mode") == "use" else {})


def _worker_classes(classes: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in classes.items():
        if (kind := stages.resolve(name) or name) not in (stages.WHOLE_GRAPH, stages.LATER):
            yield kind, value


def notes(data: Any) -> list[str]:
    """The rows that apply to this config, other than those which are honoured."""
    if not is_mozillas(data):
        return []
    lines = []
    for row in TABLE:
        given = [key for key in row.keys if _value(data, key)]
        if given and row.status != "honoured":
            lines.append(f"{row.status}: {', '.join(given)}: {row.meaning}")
    return lines


def _value(data: Any, dotted: str) -> Any:
    if not (place := _find(data, dotted)):
        return None
    section, key = place
    return section[key]


def _find(data: Any, dotted: str) -> tuple[dict[str, Any], str] | None:
    """The section that holds the key, and its name there."""
    *path, key = dotted.split(".")
    for part in path:
        data = data.get(part) if isinstance(data, dict) else None
    return (data, key) if isinstance(data, dict) and key in data else None
