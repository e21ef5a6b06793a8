"""Turns an address that moves on, such as `run:latest`, into a fixed one before it is hashed."""

import copy
import json
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from mtgraph.config import directions, locations, storage
from mtgraph.config.reading.document import EntryError, KeyPath
from mtgraph.config.sections.evaluation import ModelData
from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.validated import Config
from mtgraph.plan import load
from mtgraph.plan.sweep import experiments_of

_OTHER_DIRECTION = "other-direction"


class RunModel(NamedTuple):
    address: str  # one that stays
    data: ModelData | None  # if it is still kept


# Both return nothing if there is no such model yet.
OfRun = Callable[[str, LanguagePair], RunModel | None]
OfPublished = Callable[[str], str | None]


def pinned(config: Config, of_run: OfRun, of_published: OfPublished) -> Config:
    """`of_run` is given `main` or `run:NAME` with the languages, and `of_published` a location."""
    document, notes = copy.deepcopy(config.document), []
    fetches = {
        (fetch.key, fetch.address, fetch.pair): (fetch, direction is not experiment)
        for experiment in experiments_of(config)
        for direction in experiment.directions
        for fetch in direction.fetches
        if fetch.address.moves_on
    }
    if config.sections.experiment.both_directions:
        _spell_out_other_direction(config, document.data, {key for key, _, _ in fetches})
    for fetch, is_of_other_direction in fetches.values():
        (section, key), address = map(str, fetch.key), fetch.address
        with config.document.reading(section, key):
            if address.place == "run":
                pair = LanguagePair(*str(fetch.pair).split("-"))
                fixed, data = of_run(address.name, pair) or (None, None)
            else:
                fixed, data = of_published(locations.split(address.name).location), None
            if not fixed and address.place == "run" and section != "gate":
                raise EntryError(f"{address.name} has no model yet for {fetch.pair}")
        if data:
            known = document.data.get("earlier-data") or {}
            written = {k: v for k, v in msgspec.to_builtins(data).items() if v is not None}
            document.data["earlier-data"] = known | {fixed: written}
        place = _OTHER_DIRECTION if is_of_other_direction else section
        if fixed:
            _replace(document.data, place, key, address.name, fixed)
            notes.append(f"{place}.{key}: {address.name} is {fixed}")
        elif section == "gate":
            if is_of_other_direction:
                document.data[place][key] = directions.NO_BASELINE
            else:
                del document.data[place][key]
            notes.append(
                f"{place}.{key}: {address.name} has no model yet, so only the limits apply"
            )
    if not notes:
        return config
    result = load.validate(document, config.base)
    result.notes.extend(notes)
    return result


def _spell_out_other_direction(config: Config, written: dict[str, Any], keys: set[KeyPath]) -> None:
    """Write down its own addresses, or it would inherit the first direction's pinned ones."""
    other, own = directions.reversed_(config).sections, written.get(_OTHER_DIRECTION) or {}
    if ("teacher", "model") in keys:
        if any(key in ("teacher", "teacher.model") for key in config.sections.sweep or {}):
            problem = "with both directions, a swept teacher.model needs addresses that stay"
            raise config.document.error(["sweep"], problem)
        own["model"] = other.teacher.model
    if other.gate and ("gate", "baseline") in keys:
        own["baseline"] = other.gate.baseline or directions.NO_BASELINE
    if own:
        written[_OTHER_DIRECTION] = own


def _replace(written: dict[str, Any], section: str, key: str, name: str, fixed: str) -> None:
    """Put the fixed address wherever the moving one is written, which may be in the sweep."""

    def pin(value: object) -> object:
        return fixed if str(value).removeprefix("hf:") == name else value

    sweep = written.get("sweep") or {}
    if (dotted := f"{section}.{key}") in sweep:
        sweep[dotted] = list(map(pin, sweep[dotted]))
    for mapping in [written.get(section), *sweep.get(section, [])]:
        if mapping and key in mapping:
            mapping[key] = pin(mapping[key])


def latest_published(location: str) -> str | None:
    if not (version := storage.latest_version(location)):
        return None
    with storage.opened(location) as (system, root):
        family = json.loads(system.cat_file(f"{root}/{version}/model/model.json"))["family"]
    return f"{'hf:' if family == 'huggingface' else ''}{location}@{version}"
