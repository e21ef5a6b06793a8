"""A scorer's ready-made model: a local path, a URL, or a name on the Hugging Face Hub."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtgraph.config import registry
from mtgraph.config.reading.document import EntryError
from mtgraph.plan.addresses import HUB_NAME
from mtgraph.plan.datasets import located


@dataclass(frozen=True)
class Pretrained:
    path: Path | None
    settings: dict[str, str | None]  # a `settings.bicleaner_model.Remote`; all none for a path


def of_scorer(bicleaner: dict[str, Any], base: Path) -> Pretrained | None:
    name, scorer = bicleaner["scorer"], registry.SCORERS[bicleaner["scorer"]]
    address = bicleaner.get("model", scorer.default_model)
    pins = {key: bicleaner.get(key) for key in ("revision", "sha256")}

    def only(pin: str | None, why: str) -> None:
        if stray := [key for key, value in pins.items() if value and key != pin]:
            raise EntryError(f"{stray[0]} has no meaning for {why}")

    if address is None:
        only(None, "a scorer that is trained here")
        return None
    if scorer.takes == "no model":
        raise EntryError(f"the {name} scorer learns from the corpus, and takes no model")
    if bicleaner["train-on"] and not bicleaner["min-fluency"]:
        raise EntryError("a ready-made model is not trained, so train-on has no meaning")
    if (path := located(address, base)).exists():
        only(None, "a local model, which is known by its content")
        return Pretrained(path, {"address": None, **pins})

    if scorer.takes == "a pack" and re.match("https?://", address):
        only("sha256", "a URL; use sha256")
        if not pins["sha256"]:
            raise EntryError(
                "a language pack holds a pickle, which can run any code, so it must be pinned: "
                "add the sha256 that `curl -L URL | sha256sum` prints"
            )
    elif scorer.takes == "a hub model" and HUB_NAME.fullmatch(address):
        only("revision", "a model on the Hub; use revision")
    else:
        other = "a URL" if scorer.takes == "a pack" else "a name on the Hugging Face Hub"
        raise EntryError(f"there is no {path}, and it is not {other} either")
    return Pretrained(None, {"address": address, **pins})
