"""What a finished run has to show for itself."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from mtgraph import versioned
from mtgraph.config import directions, roles, swept_values
from mtgraph.config.settings import check_corrections, choose_variant, samples
from mtgraph.config.settings.check_corrections import Reproduction
from mtgraph.config.settings.choose_variant import Ranking
from mtgraph.config.settings.gate import VERDICT
from mtgraph.errors import DataError
from mtgraph.history.outcome import Outcome
from mtgraph.steps.job import STATS
from mtgraph.training.selection import best_on_validation, rejected_tunings

T = TypeVar("T")

_CANDIDATE_KINDS = {role.kind for role in roles.ROLES if role.is_candidate and not role.is_reversed}


@dataclass(frozen=True)
class Results:
    scores: list[dict[str, Any]]  # the `metrics.json` of each evaluation, and its `folder`
    best_model: tuple[str, Path] | None  # its name and its folder
    report: Path | None
    gate: Path | None  # its verdict
    ranking: Ranking | None = None  # of the variants of a sweep
    copying: dict[str, float] = field(default_factory=dict)  # its chrF, by the test set's identity
    rejected: dict[str, str] = field(default_factory=dict)  # by their guards, and why
    reproductions: list[Reproduction] = field(default_factory=list)  # of the corrections
    lookups: list[dict[str, Any]] = field(default_factory=list)  # scores of the nearest pairs

    @classmethod
    def by_direction(cls, outcomes: list[Outcome], config: Mapping[str, Any]) -> dict[str, Self]:
        pairs = directions.pairs_of(config)
        return {
            pair: cls.of(
                (o.task.label, o.task.kind, o.entry.output, o.task.variant)
                for o in outcomes
                if o.entry and directions.serves(o.task.pair, pair, pairs)
            )
            for pair in pairs
        }

    @classmethod
    def of(cls, outputs: Iterable[tuple[str, str, Path, swept_values.Values]]) -> Self:
        """From each finished task's label, kind, output folder and swept values."""
        candidates, scores, report, gate, choice = [], [], None, None, None
        copying: dict[str, float] = {}
        checks, lookups = [], []
        for label, kind, folder, variant in outputs:
            if kind in _CANDIDATE_KINDS:
                # The label is KIND-SRC-TRG. A number marks a further model of an ensemble, and a
                # word one that was fetched for another role, such as the baseline.
                _, _, *suffix = label.removeprefix(f"{kind}-").partition("--")[0].split("-")
                if all(map(str.isdecimal, suffix)):
                    candidates.append(("-".join([kind, *suffix]), folder, variant))
            elif kind == "evaluate":
                scores.append(_read(folder / "metrics.json") | {"folder": folder})
            elif kind == "evaluate-earlier":
                paths = sorted(folder.glob("sets/*/metrics.json"))
                scores += [_read(path) | {"folder": path.parent} for path in paths]
            elif kind == "lookup":
                if "dataset-id" in (row := _read(folder / "systems/copy/metrics.json")):
                    copying[row["dataset-id"]] = row["chrf"]["score"]
                if (path := folder / "systems/nearest/metrics.json").exists():
                    lookups.append(_read(path))
            elif kind == "check-corrections":
                checks.append((folder, variant))
            elif kind == "report":
                report = folder / "report.html"
            elif kind == "gate":
                gate = folder / VERDICT
            elif kind == roles.RANKING_KIND:
                choice = folder

        ranking = _ranking(choice) if choice else None
        if not ranking and any(variant for _, _, variant in candidates):
            return cls(scores, None, report, gate)  # Until a sweep is ranked, no model is the best.
        chosen = ranking.variants[0].variant if ranking else {}
        models = {
            name: out for name, out, own in candidates if swept_values.belongs_to(own, chosen)
        }
        stats = {name: _read(out / STATS) for name, out in models.items()}
        best = ranking.variants[0].model if ranking else best_on_validation(stats)
        output = choice or models.get(best)
        best_model = (best, output / "model") if output else None
        reproductions = [
            _decoded(out / check_corrections.RESULT, Reproduction, check_corrections.FORMAT)
            for out, own in checks
            if swept_values.belongs_to(own, chosen)
        ]
        rejected = rejected_tunings(stats)
        findings = copying, rejected, reproductions, lookups
        return cls(scores, best_model, report, gate, ranking, *findings)

    @property
    def passed(self) -> bool | None:
        return not fails_gate(self.gate.parent) if self.gate else None

    @property
    def samples(self) -> list[tuple[str, str]]:
        """A few test sentences, with the best model's translations. An old report has none."""
        if not (self.report and (path := self.report.with_name(samples.FILE_NAME)).exists()):
            return []
        return _decoded(path, samples.Samples, samples.FORMAT).pairs

    @property
    def scores_of_best(self) -> list[dict[str, Any]]:
        name = self.best_model and self.best_model[0]
        return [row for row in self.scores_of_best_variant if row["model"] == name]

    @property
    def best_variant(self) -> dict[str, Any]:
        return self.ranking.variants[0].variant if self.ranking else {}

    @property
    def scores_of_best_variant(self) -> list[dict[str, Any]]:
        """Every score of a run that is no sweep."""
        return [
            r
            for r in self.scores
            if swept_values.belongs_to(r.get("variant", {}), self.best_variant)
        ]

    @property
    def worse_than_copying(self) -> list[tuple[dict[str, Any], float]]:
        """The best model's scores that are under the chrF of copying the source, with that chrF."""
        both = ((row, self.copying.get(row.get("dataset-id", ""))) for row in self.scores_of_best)
        return [(row, chrf) for row, chrf in both if chrf and row["chrf"]["score"] < chrf]


def fails_gate(output: Path) -> bool:
    """Of the output folder of `gate` or `report`."""
    return (output / VERDICT).exists() and not _read(output / VERDICT)["passed"]


def _ranking(output: Path) -> Ranking:
    return _decoded(output / choose_variant.RANKING, Ranking, choose_variant.FORMAT)


def _decoded(path: Path, form: type[T], latest_format: int) -> T:
    return versioned.decode(json.dumps(_read(path)).encode(), form, latest_format, path)


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        raise DataError(f"{path} has been damaged or removed; a new run makes it again") from None
