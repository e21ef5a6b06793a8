"""Named teacher recipes. They are resolved before hashing, so a task depends on its own alone."""

from typing import Any

SHAPE_KEYS = ("encoder-layers", "decoder-layers", "width", "feed-forward", "heads")

_COMMON: dict[str, Any] = {
    "init-scale": 1.0,
    "label-smoothing": 0.1,
    "max-hours": None,
    "accumulation": 1,
    "max-tokens": 200,
    "optimizer": "muon",
    "weight-decay": 0.0,
    "gradient-clip": 1.0,
    "schedule": "linear",
    "warmup-share": 0.08,
    "decay-share": 0.7,
    "averaging": 0.0,
    "validate-every": 3000,
    "patience": 0,
    "precision": None,
}
_COLUMNS = (*SHAPE_KEYS, "dropout", "epochs", "batch-tokens", "accumulation", "learning-rate")
_ROWS = {
    "nano": (2, 2, 128, 384, 4, 0.0, 4, 1000, 1, 5e-3),
    "tiny": (4, 2, 256, 1024, 4, 0.1, 8, 4000, 1, 3e-3),
    "base": (6, 6, 512, 2048, 8, 0.1, 8, 12_000, 2, 1e-3),
    "big": (6, 6, 1024, 4096, 16, 0.1, 4, 8000, 8, 5e-4),
}
PRESETS = {name: _COMMON | dict(zip(_COLUMNS, row, strict=True)) for name, row in _ROWS.items()}
PRESETS["nano"]["init-scale"] = 0.4  # a training of minutes takes off sooner from small weights
NAMES = ["auto", *PRESETS]
_FINE_TUNING = _COMMON | {
    "dropout": 0.1,
    "epochs": 2,
    "batch-tokens": 2000,
    "optimizer": "adamw",
    "learning-rate": 1e-4,
}

# `auto` takes the last preset whose number of training pairs is reached.
_AUTO_FROM_PAIRS = {"nano": 0, "tiny": 100_000, "base": 2_000_000, "big": 50_000_000}

# Without Muon, the presets want lower rates.
_ADAM_RATES = {"nano": 3e-3, "tiny": 1e-3, "base": 5e-4, "big": 3e-4}
MARIAN_FIXES = {"optimizer": "adamw", "schedule": "inverse-sqrt"}
RECIPE_KEYS = list(PRESETS["nano"])


def recipes(teacher: dict[str, Any]) -> list[dict[str, Any]]:
    """The recipes that the `teacher` section allows: one, unless the corpus size decides."""
    model = teacher["model"]
    changes = {key: value for key, value in teacher.items() if key in RECIPE_KEYS}
    if teacher["engine"] == "marian":
        changes = MARIAN_FIXES | {"gradient-clip": 0.0} | changes
    choices = _AUTO_FROM_PAIRS if model == "auto" else {model: 0}
    return [_recipe(name, changes) | {"from-pairs": pairs} for name, pairs in choices.items()]


def _recipe(name: str, changes: dict[str, Any]) -> dict[str, Any]:
    if name not in PRESETS:
        return _FINE_TUNING | changes | {"shape": None}
    rate = {"learning-rate": _ADAM_RATES[name]} if changes.get("optimizer") == "adamw" else {}
    recipe = PRESETS[name] | rate | changes
    shape = {key: recipe.pop(key) for key in SHAPE_KEYS}
    return recipe | {"shape": shape}
