"""Pins a config's moving models for a run on this machine."""

import contextlib
import json
from pathlib import Path

from mtgraph.config.reading.document import EntryError
from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.validated import Config
from mtgraph.errors import UsageError
from mtgraph.history import model_data, runs
from mtgraph.plan import addresses, pinning
from mtgraph.store import full_disks


def pinned(config: Config, work_dir: Path, offline: bool) -> Config:
    """Offline, a remote location's latest version is the one that the last run found."""
    path = work_dir / "pins.json"
    known: dict[str, str | None] = {}
    with contextlib.suppress(OSError, ValueError):
        known = json.loads(path.read_bytes())

    def of_run(name: str, pair: LanguagePair) -> pinning.RunModel | None:
        if name == addresses.MAIN:  # only Taskcluster knows that
            return None
        try:
            # Or a model that failed would be its own baseline next time, and pass.
            run = runs.find(work_dir, name.removeprefix(addresses.RUN), only_done=True, pair=pair)
            own = run.direction(pair)
            return pinning.RunModel(str(own.model_folder()), model_data.of_best_model(own))
        except runs.NoRunError:
            return None
        except UsageError as error:
            raise EntryError(str(error)) from None

    def of_published(location: str) -> str | None:
        if not offline:
            known[location] = pinning.latest_published(location)
            with full_disks.writing("the store", work_dir):
                work_dir.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(known))
        return known.get(location)

    return pinning.pinned(config, of_run, of_published)
