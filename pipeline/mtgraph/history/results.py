"""What a finished run has to show for itself."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mtgraph import versioned
from mtgraph.config import roles, swept_values
from mtgraph.config.settings import choose_variant
from mtgraph.config.settings.choose_variant import Ranking
from mtgraph.config.settings.gate import VERDICT
from mtgraph.errors import DataError
from mtgraph.history.outcome import Outcome
from mtgraph.steps.job import STATS
from mtgraph.training.selection import best_on_validation

_CANDIDATE_KINDS = {role.kind for role in roles.ROLES if not role.is_reversed}


@dataclass(frozen=True)
class Results:
    scores: list[dict[str, Any]]  # the `metrics.json` of each evaluation, and its `folder`
    best_model: tuple[str, Path] | None  # its name and its folder
    report: Path | None
    gate: Path | None  # its verdict
    ranking: Ranking | None = None  # of the variants of a sweep

    @classmethod
    def of_outcomes(cls, outcomes: Iterable[Outcome]) -> Self:
        return cls.of((o.task.label, o.task.kind, o.entry.output) for o in outcomes if o.entry)

    @classmethod
    def of(cls, outputs: Iterable[tuple[str, str, Path]]) -> Self:
        """From each finished task's label, kind and output folder."""
        models: dict[str, Path] = {}
        scores, report, gate, choice, is_sweep = [], None, None, None, False
        for label, kind, folder in outputs:
            if kind in _CANDIDATE_KINDS:
                # The label is KIND-SRC-TRG. A number marks a further model of an ensemble, and a
                # word one that was fetched for another role, such as the baseline.
                _, _, *suffix = label.removeprefix(f"{kind}-").split("-")
                is_sweep |= "--" in label
                if all(map(str.isdecimal, suffix)):
                    models["-".join([kind, *suffix])] = folder
            elif kind == "evaluate":
                scores.append(_read(folder / "metrics.json") | {"folder": folder})
            elif kind == "report":
                report = folder / "report.html"
            elif kind == "gate":
                gate = folder / VERDICT
            elif kind == roles.RANKING_KIND:
                choice = folder
        if choice:
            path = choice / choose_variant.RANKING
            content = json.dumps(_read(path)).encode()
            ranking = versioned.decode(content, Ranking, choose_variant.FORMAT, path)
            return cls(scores, (ranking.variants[0].model, choice / "model"), report, gate, ranking)
        if is_sweep:  # Until its variants are ranked, none is the best.
            return cls(scores, None, report, gate)
        best = best_on_validation({name: _read(out / STATS) for name, out in models.items()})
        return cls(scores, (best, models[best] / "model") if best in models else None, report, gate)

    @property
    def passed(self) -> bool | None:
        return not fails_gate(self.gate.parent) if self.gate else None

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


def fails_gate(output: Path) -> bool:
    """Of the output folder of `gate` or `report`."""
    return (output / VERDICT).exists() and not _read(output / VERDICT)["passed"]


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        raise DataError(f"{path} has been damaged or removed; a new run makes it again") from None
