"""Exports a native model."""

from pathlib import Path

import yaml

from mtgraph.models.formats import (
    bart_twin,
    bergamot_format,
    ctranslate2_from_native,
    ctranslate2_optional_eos,
    generation_defaults,
    marian_format,
    transformers_format,
)
from mtgraph.models.formats.native_folder import StoredModel


def export(model: Path, form: str, folder: Path, int8: bool) -> None:
    stored = StoredModel.load(model)
    if form == "huggingface":
        transformers_format.write(stored, folder)
        bart_twin.add(folder)
        return
    if form == "bergamot":
        bergamot_format.write(stored, folder)
        return
    vocabularies = [Path(path).name for path in stored.vocabularies.save(folder)]
    if form == "marian":
        marian_format.write(stored.architecture, stored.weights, folder / "model.npz")
        _write_decoder_options(vocabularies, folder / "decoder.yml")
    else:
        spec = ctranslate2_from_native.specification(stored)
        ctranslate2_optional_eos.apply(spec, stored.architecture)
        ctranslate2_from_native.save(spec, stored, folder, int8)


def _write_decoder_options(vocabularies: list[str], path: Path) -> None:
    options = {
        "relative-paths": True,
        "models": ["model.npz"],
        "vocabs": vocabularies,
        "beam-size": generation_defaults.BEAM_SIZE,
        "normalize": 1,
        "mini-batch": 32,
        "maxi-batch": 100,
        "maxi-batch-sort": "src",
    }
    path.write_text(yaml.safe_dump(options, sort_keys=False), encoding="utf-8")
