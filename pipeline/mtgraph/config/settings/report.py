from typing import Any

from mtgraph.config.settings.base import LanguagePair, Record

# These say where and how far a run goes, and change none of its results.
_NOT_REPORTED = ("resources", "cache", "slurm", "taskcluster", "tracking", "target-stage")
_OF_ACCESS = ("concurrency", "max-requests", "retries", "timeout", "key-variable")  # to endpoints


def reported_config(values: dict[str, Any]) -> dict[str, Any]:
    reported = {key: value for key, value in values.items() if key not in _NOT_REPORTED}
    for name, section in reported.items():
        if isinstance(section, dict) and (endpoint := section.get("endpoint")):
            asked = {key: value for key, value in endpoint.items() if key not in _OF_ACCESS}
            reported[name] = section | {"endpoint": asked}
    return reported


class Reused(Record, frozen=True):
    """A task that was not run although its digest had changed."""

    label: str
    origin: str
    despite: list[str]


class ReportedModel(Record, frozen=True):
    name: str
    role: str  # such as "baseline", "pretrained", "teacher" or "tuned"
    is_reversed: bool  # whether it translates from trg to src


class ReportedText(Record, frozen=True):
    language: str
    sets: list[str]


class ReportedSynthetic(Record, frozen=True):
    model: str  # which translated the monolingual text
    pair: str  # in this direction


class ReportedStudent(Record, frozen=True):
    has_teacher: bool  # which translated text for it
    given_sets: list[str]  # of pairs that were distilled elsewhere


class Settings(LanguagePair, frozen=True):
    training_sets: list[str]
    test_sets: list[str]
    models: list[ReportedModel]
    candidates: list[str]  # the names of the models among which the best is chosen
    reused: list[Reused]
    config_digest: str  # The report prints the config and its name, so they enter its digest.
    monolingual: list[ReportedText] = []
    synthetic: list[ReportedSynthetic] = []
    student: ReportedStudent | None = None
