"""`both-directions`, which turns a config into a second one, from `trg` to `src`."""

import copy
import functools
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import msgspec

from mtgraph.config.sections.root import Sections
from mtgraph.config.validated import Config

NO_BASELINE = "none"


def pairs_of(values: Mapping[str, Any]) -> list[str]:
    """Return the directions that a config asks for, the one from `src` to `trg` first."""
    experiment = values["experiment"]
    both = ["{src}-{trg}".format_map(experiment), "{trg}-{src}".format_map(experiment)]
    return both if experiment.get("both-directions") else both[:1]


def serves(pair_of_task: str | None, pair: str, pairs: Collection[str]) -> bool:
    """Tell whether a task counts for `pair`. Data and a lone backward model count for any."""
    return pair_of_task == pair or pair_of_task not in pairs


@functools.lru_cache(maxsize=256)
def reversed_(config: Config) -> Config:
    """Return the config of the other direction's models. The data stays the first direction's."""
    if config.first_direction:
        return config.first_direction
    values, own = copy.deepcopy(config.values), config.values.get("other-direction", {})
    experiment = values["experiment"]
    experiment["src"], experiment["trg"] = experiment["trg"], experiment["src"]
    folder = f"{experiment['src']}-{experiment['trg']}"
    if publish := values.get("publish"):
        location, gate = publish["location"], values.get("gate", {})
        publish["location"] = f"{location.rstrip('/')}/{folder}"
        if gate.get("baseline", "").rstrip("/") == location.rstrip("/"):
            gate["baseline"] = publish["location"]
    if "model" in own:
        values["teacher"]["model"] = own["model"]
    if "baseline" in own and "gate" in values:
        values["gate"]["baseline"] = None if own["baseline"] == NO_BASELINE else own["baseline"]
    sections = msgspec.convert(values, Sections)
    return replace(config, sections=sections, values=values, first_direction=config)
