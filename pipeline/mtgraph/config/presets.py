"""Named recipes for training. Each holds what differs from the defaults of `Hyperparameters`."""

from typing import Any

import msgspec

from mtgraph.config.sections.teacher import Shape
from mtgraph.config.settings.train import Recipe

SHAPE_KEYS = Shape.__struct_encode_fields__

_SIZES = ("encoder-layers", "decoder-layers", "width", "feed-forward", "heads")
_COLUMNS = (*_SIZES, "dropout", "epochs", "batch-tokens", "accumulation", "learning-rate")
_ROWS = {
    "nano": (2, 2, 128, 384, 4, 0.0, 4, 1000, 1, 5e-3),
    "tiny": (4, 2, 256, 1024, 4, 0.1, 8, 4000, 1, 3e-3),
    "base": (6, 6, 512, 2048, 8, 0.1, 8, 12_000, 2, 1e-3),
    "big": (6, 6, 1024, 4096, 16, 0.1, 4, 8000, 8, 5e-4),
}
PRESETS = {name: dict(zip(_COLUMNS, row, strict=True)) for name, row in _ROWS.items()}
PRESETS["nano"]["init-scale"] = 0.4  # a training of minutes takes off sooner from small weights
NAMES = ["auto", *PRESETS]

# But for `nano`, these are the shapes of Mozilla's students.
_STUDENT_ROWS = {
    "tiny": (6, 2, 256, 1536, 8, 0.0, 6, 4000, 1, 3e-3),
    "base-memory": (6, 4, 384, 1536, 8, 0.0, 4, 12_000, 2, 1.5e-3),
    "base": (6, 2, 512, 2048, 8, 0.0, 4, 12_000, 2, 1e-3),
}
STUDENT_PRESETS = {"nano": PRESETS["nano"]} | {
    name: dict(zip(_COLUMNS, row, strict=True)) for name, row in _STUDENT_ROWS.items()
}
STUDENT_NAMES = ["auto", *STUDENT_PRESETS]

# `auto` takes the last preset whose number of training pairs is reached.
_AUTO_FROM_PAIRS = {"nano": 0, "tiny": 100_000, "base": 2_000_000, "big": 50_000_000}
_AUTO_STUDENT_FROM_PAIRS = {"nano": 0, "tiny": 500_000, "base-memory": 20_000_000}

# Without Muon, the presets want lower rates.
_ADAM_RATES = {"nano": 3e-3, "tiny": 1e-3, "base-memory": 7e-4, "base": 5e-4, "big": 3e-4}
MARIAN_FIXES = {"optimizer": "adamw", "schedule": "inverse-sqrt"}

# A short fine-tuning on corrections. Validation does not measure them, so it must not choose an
# earlier step than the last.
_CORRECTING = {"epochs": 1, "batch-tokens": 1000, "dropout": 0.0, "validate-every": 10**9}
_CORRECTING_RATE = 1.5e-3  # of Muon, at the width of `nano`


def correcting_recipes(written: dict[str, Any], is_native: bool) -> list[Recipe]:
    """Return the recipe with which a trained model learns corrections, under the keys written."""
    defaults: dict[str, Any] = dict(_CORRECTING)
    if is_native and written["engine"] == "torch" and written.get("optimizer", "muon") == "muon":
        defaults |= {"optimizer": "muon", "learning-rate": _CORRECTING_RATE}
        if "learning-rate" not in written:
            defaults["rate-width"] = PRESETS["nano"]["width"]
    return recipes(defaults | written)


def backward_section(teacher: dict[str, Any], written: dict[str, Any]) -> dict[str, Any]:
    """Return the keys of `backward`: those written, and the teacher's where they apply.

    What suits a trained model does not suit a preset, nor the reverse. A trained backward model is
    used as it is, unless it is given `epochs`.
    """
    defaults = {"model": "auto", "engine": "torch", "augment": {}}
    if written.get("model", "auto") not in NAMES:
        return defaults | {"epochs": 0} | written
    if teacher["model"] not in NAMES:
        return defaults | {key: teacher[key] for key in ("engine", "marian-toolchain")} | written
    return teacher | written


def recipes(written: dict[str, Any], is_student: bool = False) -> list[Recipe]:
    """Return the recipes that a section like `teacher` allows: one, unless the size decides."""
    if written["engine"] == "marian":
        written = MARIAN_FIXES | {"gradient-clip": 0.0} | written
    table = STUDENT_PRESETS if is_student else PRESETS
    by_size = _AUTO_STUDENT_FROM_PAIRS if is_student else _AUTO_FROM_PAIRS
    choices = by_size if written["model"] == "auto" else {written["model"]: 0}
    return [
        msgspec.convert(_recipe(name, table, written) | {"from-pairs": pairs}, Recipe)
        for name, pairs in choices.items()
    ]


def _recipe(name: str, table: dict[str, dict[str, Any]], written: dict[str, Any]) -> dict[str, Any]:
    if name not in table:  # a pretrained model is fine-tuned
        return {"optimizer": "adamw"} | written
    rate = {"learning-rate": _ADAM_RATES[name]} if written.get("optimizer") == "adamw" else {}
    recipe = table[name] | rate | written
    return recipe | {"shape": {key: recipe[key] for key in SHAPE_KEYS if key in recipe}}
