"""A COMET model. It is a pickle, which only its toolchain opens."""

import re

from mtgraph.errors import DataError
from mtgraph.metrics import comet_files
from mtgraph.models.sources.base import Request
from mtgraph.tools import hub


def fetch(request: Request) -> dict[str, object]:
    name, revision = request.settings.address, request.settings.revision
    pins = request.copy_files([*hub.OTHER_FRAMEWORKS, ".git*"], "hparams.yaml")
    if "revision" in pins and not re.fullmatch("[0-9a-f]{40}", revision or ""):
        raise DataError(
            f"{name} is a pickle, which can run any code, so it must be pinned: "
            f"if you trust it as it is now, write {name}@{pins['revision']}"
        )
    return {**pins, "encoders": comet_files.fetch_encoders(request.output)}
