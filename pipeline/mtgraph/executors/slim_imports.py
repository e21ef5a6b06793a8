"""Keeps libraries from importing others that they can do without, which takes seconds.

These calls change the whole process, so they are for the command's own, and not for the API.
"""

import importlib
import importlib.util
import logging
import sys
from collections.abc import Collection
from typing import Any

from mtgraph.config import registry

_NEEDED_BY_LIGHTNING = {
    "__version__": "torchmetrics.__about__",
    "Metric": "torchmetrics.metric",
    "MetricCollection": "torchmetrics.collections",
}


def for_modules(chosen: Collection[str]) -> None:
    """Prepare this process for running these modules of the registry, and no others."""
    native = registry.FAMILIES["native"]
    if registry.ENGINES["torch"] in chosen:
        defer_torchmetrics()
    if {native.decoder, native.exporter, registry.SELF_ATTENTION_DECODER} & set(chosen):
        ctranslate2_without_torch()


def ctranslate2_without_torch() -> None:
    """Import CTranslate2 as if torch were missing. It can then convert only mtgraph's models.

    torch itself can still be imported afterwards.
    """
    if "torch" in sys.modules:
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        importlib.import_module("ctranslate2.specs")
    finally:
        del sys.modules["torch"]


def defer_torchmetrics() -> None:
    """Put off all of torchmetrics but the little that Lightning needs.

    The rest imports transformers and SciPy. It is loaded when any other name is asked for.
    """
    spec = importlib.util.find_spec("torchmetrics")
    if "torchmetrics" in sys.modules or not (spec and spec.loader):
        return
    package, load = importlib.util.module_from_spec(spec), spec.loader.exec_module
    sys.modules["torchmetrics"] = package
    vars(package)["_logger"] = logging.getLogger("torchmetrics")
    try:
        importlib.import_module("torchmetrics.utilities")  # first, or its imports form a cycle
        for name, module in _NEEDED_BY_LIGHTNING.items():
            vars(package)[name] = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):  # Another version is imported whole, as usual.
        for name in [name for name in sys.modules if name.partition(".")[0] == "torchmetrics"]:
            del sys.modules[name]
        return

    def missing(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        del vars(package)["__getattr__"]
        load(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = missing
