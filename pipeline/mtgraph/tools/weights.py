"""Refuses a model from outside that lacks some of its weights.

transformers, COMET and Bicleaner AI all fill such a gap with random numbers, and only warn.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mtgraph.errors import DataError

_NAMES_SHOWN = 3


def refuse_missing(names: Iterable[str]) -> None:
    """Raises an error if there are any `names`: the weights that a library could not load."""
    if missing := sorted(names):
        shown = ", ".join(missing[:_NAMES_SHOWN]) + (", ..." if missing[_NAMES_SHOWN:] else "")
        raise DataError(
            f"{len(missing)} of the model's weights are missing or have the wrong shape ({shown}); "
            "its files are incomplete, or its config belongs to another model"
        )


def load_whole(auto_class: Any, folder: Path, **options: object) -> Any:
    """Loads safetensors with one of transformers' classes, such as `AutoModel`."""
    model, report = auto_class.from_pretrained(
        folder,
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
        ignore_mismatched_sizes=True,  # so that they are reported here, by name
        **options,
    )
    unloaded = [*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])]
    # Many encoders are published without BERT's pooler, whose output mtgraph never reads.
    refuse_missing(name for name in unloaded if not name.startswith("pooler."))
    return model
