"""Turns what moves on, such as the latest published model, into a version before it is hashed."""

import copy
import json
from collections.abc import Callable

from mtgraph.config import evaluation, locations, storage
from mtgraph.config.validated import Config
from mtgraph.plan import load

# To an address that stays, or to nothing if there is none yet.
Resolve = Callable[[str], str | None]


def pinned(config: Config, of_run: Resolve, of_published: Resolve) -> Config:
    """`of_run` is given `main` or `run:NAME`."""
    document, notes = copy.deepcopy(config.document), []
    for section, key in (("teacher", "model"), ("gate", "baseline")):
        written = config.values.get(section, {}).get(key, "")
        address = written.removeprefix("hf:")
        location, version = locations.split(address)
        if section == "gate" and (written == evaluation.MAIN or written.startswith(evaluation.RUN)):
            fixed = of_run(written)
        elif locations.is_published(address) and version == locations.LATEST:
            fixed = of_published(location)
        else:
            continue
        if fixed:
            document.data[section][key] = fixed
            notes.append(f"{section}.{key}: {written} is {fixed}")
        elif section == "gate":
            del document.data[section][key]
            notes.append(f"gate.baseline: {written} has no model yet, so only the limits apply")
    if not notes:
        return config
    result = load.validate(document, config.base)
    result.notes.extend(notes)
    return result


def latest_published(location: str) -> str | None:
    if not (version := storage.latest_version(location)):
        return None
    with storage.opened(location) as (system, root):
        family = json.loads(system.cat_file(f"{root}/{version}/model/model.json"))["family"]
    return f"{'hf:' * (family == 'huggingface')}{location}@{version}"
