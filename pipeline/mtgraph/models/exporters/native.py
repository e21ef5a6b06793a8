from pathlib import Path

from mtgraph.models.formats import (
    bergamot_format,
    ctranslate2_from_native,
    marian_format,
    transformers_format,
)
from mtgraph.models.formats.native_folder import StoredModel


def export(model: Path, form: str, folder: Path, int8: bool) -> None:
    stored = StoredModel.load(model)
    if form == "huggingface":
        transformers_format.write(stored, folder)
        return
    if form == "bergamot":
        bergamot_format.write(stored, folder)
        return
    stored.vocabularies.save(folder)
    if form == "marian":
        marian_format.write(stored.architecture, stored.weights, folder / "model.npz")
    else:
        ctranslate2_from_native.convert(stored, folder, int8)
