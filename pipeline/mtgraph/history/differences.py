"""The settings and data in which past runs differ from each other."""

import copy
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import voluptuous as vol

from mtgraph import digest
from mtgraph.config.schema.declaration import validator_of
from mtgraph.config.sections.root import Sections
from mtgraph.history.runs import IDENTITY_DIGITS, Run
from mtgraph.plan import addresses
from mtgraph.store.store import Entry

# These say where and how a run is carried out, and change none of its results.
_IGNORED_SECTIONS = {"cache", "earlier-data", "resources", "slurm", "taskcluster", "tracking"}
_TITLE_KEYS = {
    "experiment.name",
    "experiment.src",
    "experiment.trg",
}  # A run is listed under these.

_Key = tuple[str, ...]


class Differences(NamedTuple):
    """One run's side of the differences among several runs."""

    # By dotted key. An unset key is None, an optional section that is there is True, and a list
    # of datasets is the list of their names. A key is left out if the run lacks its section.
    settings: dict[str, Any]
    data: dict[str, str]  # by a dataset task's label, a short checksum of the files that it read


class Difference(NamedTuple):
    key: str
    before: Any
    after: Any


def between(first: Run, second: Run) -> list[Difference]:
    """Return the settings that differ, and then the datasets whose files do."""
    before, after = (own.settings | own.data for own in among([first, second]))
    return [Difference(key, value, after[key]) for key, value in before.items()]


def among(runs: Sequence[Run]) -> list[Differences]:
    """Return, for each run, its own values of all that is not the same in every run."""
    makers = {
        task.folder.name: run.name
        for run in reversed(runs)
        for task in run.tasks.values()
        if task.folder
    }
    configs = [dict(_flattened(_completed(_as_chosen(run)), (), makers)) for run in runs]
    found = [Differences({}, {}) for _ in runs]
    for key in sorted({key for config in configs for key in config}):
        values = {n: config.get(key) for n, config in enumerate(configs) if key[:-1] in config}
        is_named_in_list = any(isinstance(config.get(key[:-1]), list) for config in configs)
        if not is_named_in_list and len(set(map(json.dumps, values.values()))) > 1:
            for number, value in values.items():
                found[number].settings[".".join(key)] = value

    checksums = [dict(_checksums_of_data(run)) for run in runs]
    for own, differences in zip(checksums, found, strict=True):
        for label, checksum in own.items():
            if any(other.get(label, checksum) != checksum for other in checksums):
                differences.data[label] = checksum
    return found


def unusual(differences: Sequence[Differences]) -> list[list[str]]:
    """Describe, for each run, those of its values that most runs do not share, the rarest first."""
    described = [
        [f"{key}={shown(value)}" for key, value in own.settings.items() if key not in _TITLE_KEYS]
        + [f"{label}#{checksum}" for label, checksum in own.data.items()]
        for own in differences
    ]
    counts = Counter(text for own in described for text in own)
    return [
        sorted((text for text in own if 2 * counts[text] <= len(described)), key=counts.__getitem__)
        for own in described
    ]


def shown(value: object) -> str:
    """Write a setting's value much as a config would."""
    if value is None:
        return "null"
    if isinstance(value, list):
        return f"[{','.join(map(shown, value))}]"
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)


def _as_chosen(run: Run) -> dict[str, Any]:
    """Return the run's config, with the values of a sweep's best variant in their places."""
    config = copy.deepcopy(run.config)
    for key, value in run.directions[0].best_variant.items():
        *parents, name = key.split(".")
        section: Any = config
        for parent in parents:
            section = section.get(parent) if isinstance(section, dict) else None
        if isinstance(section, dict):  # Or else the value shows only under `sweep`.
            section.pop(name, None)
            section |= {} if value is None else {name: value}
    return config


def _completed(config: dict[str, Any]) -> dict[str, Any]:
    """Fill in the keys that were added after the run, or they would all count as changed."""
    config = {key: value for key, value in config.items() if key not in _IGNORED_SECTIONS}
    try:
        completed: dict[str, Any] = vol.Schema(validator_of(Sections))(config)
    except vol.Invalid:  # A later release wrote it, so it lacks nothing that this one knows.
        return config
    return {key: value for key, value in completed.items() if key not in _IGNORED_SECTIONS}


def _flattened(value: Any, key: _Key, makers: Mapping[str, str]) -> Iterator[tuple[_Key, Any]]:
    members = {}
    if isinstance(value, dict) and key != ("sweep",):
        members, value = value, True
    elif isinstance(value, list) and all(isinstance(v, dict) and "name" in v for v in value):
        members, value = {item["name"]: item for item in value}, [item["name"] for item in value]
    elif isinstance(value, str) and Path(value).parts[-2:] == ("output", "model"):
        # The record has the folder that an address such as `run:latest` meant at the time.
        maker = makers.get(Path(value).parents[1].name)
        value = f"{addresses.RUN}{maker}" if maker else value
    if value is not None:
        yield key, value
    for name, member in members.items():
        yield from _flattened(member, (*key, str(name)), makers)


def _checksums_of_data(run: Run) -> Iterator[tuple[str, str]]:
    for label, task in run.tasks.items():
        entry = task.kind == "dataset" and task.folder and Entry.remembered(task.folder)
        if entry and (files := entry.manifest.provenance.files):
            yield label, digest.of_value(sorted(files.values()))[:IDENTITY_DIGITS]
