"""Named teacher recipes. They are resolved before hashing, so a task depends on its own alone."""

from typing import Any

_NANO = {
    "encoder-layers": 2,
    "decoder-layers": 2,
    "width": 128,
    "feed-forward": 384,
    "heads": 4,
    "dropout": 0.0,
    "label-smoothing": 0.1,
    "epochs": 4,
    "batch-tokens": 1000,
    "learning-rate": 5e-3,
    "warmup-share": 0.08,
    "decay-share": 0.7,
    "max-tokens": 200,
}
_TINY = _NANO | {
    "encoder-layers": 4,
    "decoder-layers": 2,
    "width": 256,
    "feed-forward": 1024,
    "dropout": 0.1,
    "epochs": 8,
    "batch-tokens": 4000,
    "learning-rate": 3e-3,
}
_BASE = _TINY | {
    "encoder-layers": 6,
    "decoder-layers": 6,
    "width": 512,
    "feed-forward": 2048,
    "heads": 8,
    "batch-tokens": 12_000,
    "learning-rate": 1e-3,
}
_BIG = _BASE | {
    "width": 1024,
    "feed-forward": 4096,
    "heads": 16,
    "epochs": 4,
    "learning-rate": 5e-4,
}
PRESETS: dict[str, dict[str, Any]] = {"nano": _NANO, "tiny": _TINY, "base": _BASE, "big": _BIG}

# `auto` takes the last preset whose number of training pairs is reached.
_AUTO_FROM_PAIRS = {"nano": 0, "tiny": 100_000, "base": 2_000_000, "big": 50_000_000}


# Marian has Adam and no Muon, and wants lower rates.
_MARIAN_RATES = {"nano": 3e-3, "tiny": 1e-3, "base": 5e-4, "big": 3e-4}


def recipes(teacher: dict[str, Any]) -> list[dict[str, Any]]:
    """The recipes that the `teacher` section allows: one, unless the corpus size decides."""
    model = teacher["model"]
    choices = _AUTO_FROM_PAIRS if model == "auto" else {model: 0}
    changes = {key: value for key, value in teacher.items() if key in _NANO}
    return [
        _preset(name, teacher["engine"]) | changes | {"from-pairs": pairs}
        for name, pairs in choices.items()
    ]


def _preset(name: str, engine: str) -> dict[str, Any]:
    return PRESETS[name] | ({"learning-rate": _MARIAN_RATES[name]} if engine == "marian" else {})
