"""The `sweep` section, which turns a config into one config for each combination of its values."""

import copy
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mtgraph.config.reading import overrides
from mtgraph.config.reading.document import Document
from mtgraph.config.swept_values import shown
from mtgraph.config.validated import Config

MOST_VARIANTS = 100
_SHARED_BY_VARIANTS = {
    "one language pair and one name": "experiment.src experiment.trg experiment.name",
    "the sentences and measures that compare them": "datasets.devtest datasets.test evaluation "
    "experiment.held-out experiment.dev-max-sentences",
    "what is done with the best of them": "gate publish export",
    "where and how far they run": "resources cache slurm taskcluster tracking toolchains sweep "
    "target-stage start-stage start-task-prefix previous-group-ids",
}


@dataclass(frozen=True)
class Variant:
    values: dict[str, Any]
    config: Config  # which has these values, and no `sweep`


def variants_of(config: Config) -> list[Variant]:
    """Return every combination. A config without a sweep is its own only variant."""
    if not (sweep := config.sections.sweep):
        return [Variant({}, config)]
    if problems := list(_problems(config.document, sweep)):
        raise config.document.errors([(("sweep", key), problem) for key, problem in problems])
    if (count := math.prod(map(len, sweep.values()))) > MOST_VARIANTS:
        factors = " x ".join(str(len(values)) for values in sweep.values())
        problem = f"{count} variants ({factors}) are too many; the most is {MOST_VARIANTS}"
        raise config.document.error(["sweep"], problem)
    combinations = itertools.product(*sweep.values())
    return [_variant(config, dict(zip(sweep, each, strict=True))) for each in combinations]


def _problems(document: Document, sweep: dict[str, list[Any]]) -> Iterator[tuple[str, str]]:
    assigned = {
        ".".join(map(str, path)): origin
        for path, origin in document.origins.items()
        if origin.startswith(f"--set {'.'.join(map(str, path))}=")
    }
    for key, values in sweep.items():
        if not values:
            yield key, "expected a list of values to try, found none"
        if twice := [value for at, value in enumerate(values) if value in values[:at]]:
            yield key, f"{shown(twice[0])} is listed twice"
        for what, shared in _SHARED_BY_VARIANTS.items():
            if clash := next((one for one in shared.split() if _overlap(key, one)), None):
                yield key, f"{clash} cannot be swept, because all variants share {what}"
                break
        for other in (other for other in sweep if key.startswith(f"{other}.")):
            yield key, f"this lies within {other}, which is swept too"
        for other in (other for other in assigned if f"{other}.".startswith(f"{key}.")):
            yield key, f"this overrides {assigned[other]}; set sweep.{key} to a list in its place"


def _overlap(first: str, second: str) -> bool:
    return f"{first}.".startswith(f"{second}.") or f"{second}.".startswith(f"{first}.")


def _is_written(data: dict[str, Any], key: str) -> bool:
    """Tell whether the key's section is there. Removing a key must not add its section."""
    return key.partition(".")[0] in data


def _variant(config: Config, values: dict[str, Any]) -> Variant:
    document = copy.deepcopy(config.document)
    del document.data["sweep"]
    for key, value in values.items():
        origin = config.document.origin_of(("sweep", key))
        if value is not None or _is_written(document.data, key):
            overrides.put(document, key, copy.deepcopy(value), origin)
    return Variant(values, Config.of(document, config.base))
