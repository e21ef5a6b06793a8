"""What the `evaluation`, `gate` and `publish` sections name, and what can be wrong with them."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtgraph.config import judges, locations, measures, registry
from mtgraph.config.reading.document import Document, EntryError, KeyPath, Problem
from mtgraph.plan import addresses
from mtgraph.plan.addresses import Start
from mtgraph.plan.datasets import Dataset, located

MAIN = "main"
RUN = "run:"


@dataclass(frozen=True)
class Evaluation:
    metrics: list[str]
    comet: judges.Model | None
    baseline: Start | None  # none too while it still has to be pinned
    location: str | None  # to publish to


def resolve(values: Mapping[str, Any], base: Path, written: Document) -> Evaluation:
    asked = {"bleu", "chrf", *values["evaluation"]["metrics"]}
    name, comet = values["evaluation"].get("comet-model", registry.COMET_MODEL), None
    location = values.get("publish", {}).get("location")
    if location and not locations.is_remote(location):
        location = str(located(location, base))
    if "comet" in asked:
        with written.reading("evaluation", "comet-model"):
            comet = judges.model(name, base, pickled=True)
    with written.reading("gate", "baseline"):
        baseline = _baseline(values, base, location)
    return Evaluation([m for m in measures.METRICS if m in asked], comet, baseline, location)


def _baseline(values: Mapping[str, Any], base: Path, location: str | None) -> Start | None:
    written = values.get("gate", {}).get("baseline")
    if not written or written == MAIN or written.startswith(RUN):
        return None
    path = located(written, base)
    is_folder = os.path.isdir(path)  # noqa: PTH112 (false for a name that is too long)
    is_destination = str(path) == location or (is_folder and not any(path.iterdir()))
    if is_destination and not (path / locations.LATEST).exists():
        return None  # nothing is published there yet
    pair = (values["experiment"][side] for side in ("src", "trg"))
    if not (found := addresses.resolve({"model": written}, base, *pair)):
        raise EntryError("a baseline is a trained model, not a preset")
    return found


def problems(
    values: Mapping[str, Any], found: Evaluation, tests: list[Dataset]
) -> Iterator[Problem]:
    gate, publish = values.get("gate", {}), values.get("publish", {})
    limits: dict[KeyPath, Any] = {
        ("gate", key): gate.get(key, {}) for key in ("floors", "ceilings", "tolerances")
    }
    for index, test in enumerate(tests):
        for key in sorted(test.entry.keys() & {"floors", "ceilings"}):
            limits["datasets", "test", index, key] = test.entry[key]
            if "gate" not in values:
                yield ("datasets", "test", index, key), "needs a `gate` section, even an empty one"
    for path, names in limits.items():
        for name in names:
            if name in measures.METRICS and name not in found.metrics:
                yield (*path, name), f"add {name} to evaluation.metrics"
    if "comet-model" in values["evaluation"] and not found.comet:
        yield ("evaluation", "comet-model"), "add comet to evaluation.metrics"
    if locations.has_credentials(publish.get("location", "")):
        yield ("publish", "location"), "must hold no credentials; they come from the environment"
    version = publish.get("version", "1")
    if not locations.VERSION.fullmatch(version) or version == locations.LATEST:
        yield ("publish", "version"), 'expected letters, digits, dots and dashes, but not "latest"'
