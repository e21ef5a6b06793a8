"""Fetches a model that judges translations: COMET, or a sentence encoder."""

import re
from pathlib import Path

from mtgraph.config.settings.metric_model import Settings
from mtgraph.errors import DataError
from mtgraph.metrics import comet_files
from mtgraph.steps.job import STATS, Job
from mtgraph.tools import hub


def run(settings: Settings, job: Job) -> None:
    folder, name, commit = job.outputs / "judge", settings.address, None
    leave_out = [*hub.OTHER_FRAMEWORKS, ".git*", *([] if settings.pickled else hub.PICKLES)]
    if name:
        commit = hub.fetch(name, settings.revision, folder, leave_out)
    else:
        hub.copy(job.inputs / "judge", folder, leave_out)
    complete = _complete_comet if settings.pickled else _complete_encoder
    further_pins = complete(settings, commit, folder)
    job.write_json(STATS, {"address": name, "revision": commit, **further_pins})


def _complete_comet(settings: Settings, commit: str | None, folder: Path) -> dict[str, object]:
    name = settings.address
    if name and not re.fullmatch("[0-9a-f]{40}", settings.revision or ""):
        raise DataError(
            f"{name} is a pickle, which can run any code, so it must be pinned: "
            f"if you trust it as it is now, write {name}@{commit}"
        )
    return {"encoders": comet_files.fetch_encoders(folder)}


def _complete_encoder(settings: Settings, commit: str | None, folder: Path) -> dict[str, object]:
    name = settings.address
    conversion = name and commit and hub.add_converted_weights(name, commit, folder)
    if not any(folder.rglob("*.safetensors")):
        raise DataError("the encoder has no safetensors weights, and mtgraph opens no pickles")
    return {"weights-revision": conversion} if conversion else {}
