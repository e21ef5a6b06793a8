"""The past runs of a work directory."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtgraph.config.suggest import unknown
from mtgraph.errors import UsageError
from mtgraph.runner import record
from mtgraph.runner.results import Results

_FROM_THE_END = {"latest": 1, "previous": 2}


@dataclass(frozen=True)
class Run:
    name: str
    work_dir: Path
    record: dict[str, Any]

    @property
    def outputs(self) -> dict[str, Path]:
        """By label, of the tasks whose entries are still in the store."""
        folders = {t["label"]: self.work_dir / t["artifacts"] for t in self.tasks if t["artifacts"]}
        return {label: folder for label, folder in folders.items() if folder.is_dir()}

    @property
    def tasks(self) -> list[dict[str, Any]]:
        return list(self.record["tasks"])

    @property
    def results(self) -> Results:
        outputs = self.outputs
        return Results.of(
            (t["label"], t["kind"], outputs[t["label"]])
            for t in self.tasks
            if t["label"] in outputs
        )


def listed(work_dir: Path) -> list[Run]:
    """The oldest first."""
    return sorted(
        map(_read, work_dir.glob("runs/*/run.json")), key=lambda run: run.record["started"]
    )


def find(work_dir: Path, name: str) -> Run:
    """By its name or the start of that, by its folder, or as `latest` or `previous`.

    Those two count only the runs that evaluated a model. A work directory means its latest.
    """
    if (Path(name) / "run.json").is_file():
        return _read(Path(name).absolute() / "run.json")
    if (Path(name) / "runs").is_dir():
        return find(Path(name), "latest")
    runs = listed(work_dir)
    if back := _FROM_THE_END.get(name):
        if len(scored := [run for run in runs if run.results.scores]) < back:
            raise NoRunError(f"{work_dir} has no {name} run with scores")
        return scored[-back]
    matches = [run for run in runs if run.name.startswith(name) or run.name.endswith(f"-{name}")]
    if len(matches) > 1:
        raise UsageError(f'"{name}" could be {matches[0].name} or {matches[1].name}')
    if not matches:
        problem = unknown("run", name, [*_FROM_THE_END, *(run.name for run in runs[-5:])])
        raise UsageError(f"{work_dir}: {problem}")
    return matches[0]


class NoRunError(UsageError):
    pass


def _read(path: Path) -> Run:
    try:
        document = json.loads(path.read_bytes())
        version = document["format"]
    except (ValueError, KeyError, TypeError):
        raise UsageError(f"{path} is damaged; delete its folder") from None
    if version > record.FORMAT:
        raise UsageError(f"{path} has format {version}; upgrade mtgraph to read it")
    return Run(path.parent.name, path.parents[2].absolute(), document)
