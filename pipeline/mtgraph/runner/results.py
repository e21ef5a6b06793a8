"""What a finished run has to show for itself."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mtgraph.report.content import best_on_validation
from mtgraph.runner.graph import Task
from mtgraph.runner.outcome import Outcome
from mtgraph.steps.job import STATS


@dataclass(frozen=True)
class Results:
    scores: list[dict[str, Any]]  # the `metrics.json` of each evaluation
    best_model: tuple[str, Path] | None  # its name and its folder
    report: Path | None

    @classmethod
    def of(cls, outcomes: list[Outcome]) -> Self:
        def holding(name: str) -> list[tuple[str, Path]]:
            return [
                (_model_name(outcome.task), outcome.entry.output)
                for outcome in outcomes
                if outcome.entry and name in outcome.entry.manifest.files
            ]

        models = dict(holding("model/model.json"))
        models.pop("choose-teacher", None)  # a copy of one of the others
        best = best_on_validation({kind: _read(out / STATS) for kind, out in models.items()})
        return cls(
            scores=[_read(output / "metrics.json") for _, output in holding("metrics.json")],
            best_model=(best, models[best] / "model") if models else None,
            report=next((output / "report.html" for _, output in holding("report.html")), None),
        )


def _model_name(task: Task) -> str:
    """Its kind, and for a further teacher that one's number."""
    settings = task.step.settings
    pair = f"{task.kind}-{settings.get('src')}-{settings.get('trg')}"
    return task.kind + (task.label.removeprefix(pair) if task.label.startswith(pair) else "")


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())
