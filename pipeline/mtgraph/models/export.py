"""Writes a model in the form that another program loads."""

import shutil
from pathlib import Path

from mtgraph.errors import UsageError
from mtgraph.models import marian_format
from mtgraph.models.folder import StoredModel


def export(model: StoredModel, form: str, folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists already; name a new or an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        model.vocabularies.save(folder)
        if form == "marian":
            marian_format.write(model.architecture, model.weights, folder / "model.npz")
        else:
            from mtgraph.models import ctranslate  # slow to import

            ctranslate.convert(model, folder)
    except BaseException:
        shutil.rmtree(folder)
        raise
