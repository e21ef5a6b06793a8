"""Turns an address that moves on, such as `run:latest`, into a fixed one before it is hashed."""

import copy
import json
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from mtgraph.config import locations, storage
from mtgraph.config.reading.document import EntryError
from mtgraph.config.sections.evaluation import ModelData
from mtgraph.config.validated import Config
from mtgraph.plan import load
from mtgraph.plan.sweep import experiments_of


class RunModel(NamedTuple):
    address: str  # one that stays
    data: ModelData | None  # if it is still kept


# Both return nothing if there is no such model yet.
OfRun = Callable[[str], RunModel | None]
OfPublished = Callable[[str], str | None]


def pinned(config: Config, of_run: OfRun, of_published: OfPublished) -> Config:
    """`of_run` is given `main` or `run:NAME`, and `of_published` a location."""
    document, notes = copy.deepcopy(config.document), []
    fetches = {(f.key, f.address): f for each in experiments_of(config) for f in each.fetches}
    for fetch in fetches.values():
        if not (address := fetch.address).moves_on:
            continue
        (section, key), location = fetch.key, locations.split(address.name).location
        with config.document.reading(section, key):
            if address.place == "run":
                fixed, data = of_run(address.name) or (None, None)
            else:
                fixed, data = of_published(location), None
            if not fixed and address.place == "run" and section != "gate":
                raise EntryError(f"{address.name} has no model yet for {fetch.pair}")
        if data:
            known = document.data.get("earlier-data") or {}
            written = {k: v for k, v in msgspec.to_builtins(data).items() if v is not None}
            document.data["earlier-data"] = known | {fixed: written}
        if fixed:
            _replace(document.data, str(section), str(key), address.name, fixed)
            notes.append(f"{section}.{key}: {address.name} is {fixed}")
        elif section == "gate":
            del document.data[section][key]
            notes.append(
                f"gate.baseline: {address.name} has no model yet, so only the limits apply"
            )
    if not notes:
        return config
    result = load.validate(document, config.base)
    result.notes.extend(notes)
    return result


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
