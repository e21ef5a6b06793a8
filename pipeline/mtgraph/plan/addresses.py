"""`teacher.model`, where it names a pretrained model rather than a preset."""

import contextlib
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtgraph.config import locations, model_files, presets
from mtgraph.config.reading.document import EntryError
from mtgraph.plan.datasets import located
from mtgraph.suggest import unknown

HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
URL = re.compile(r"https?://[^\s/]+/\S*")
_KEYS = ("revision", "sha256", "prefix", "src-token", "trg-token", "vocabulary")
_PROMPTING = ("prefix", "src-token", "trg-token")


@dataclass(frozen=True)
class Start:
    family: str
    files: dict[str, Path]  # by their names in the task's input folder
    settings: dict[str, Any]  # a `settings.pretrained.Settings`


def resolve(teacher: dict[str, Any], base: Path, src: str, trg: str) -> Start | None:
    written = teacher["model"]
    given = {key: teacher[key] for key in _KEYS if key in teacher}
    if written in presets.NAMES:
        _refuse(given, _KEYS, "a model that is trained from scratch")
        return None

    address = written.removeprefix("hf:")
    family = "native" if address == written else "huggingface"
    path = _in_release(located(address, base))
    name, _, revision = address.partition("@")
    files = {}
    if locations.has_credentials(address) and locations.is_published(address):
        raise EntryError("the address must hold no credentials; they come from the environment")
    if locations.is_published(address):
        _refuse(given, ["revision", "sha256", "vocabulary"], "a published model")
    elif URL.fullmatch(address):
        _refuse(given, ["revision"], "a URL; use sha256")
    elif address and os.path.exists(path):  # noqa: PTH110 (false for a name that is too long)
        _refuse(given, ["revision", "sha256", "vocabulary"], "a local model")
        family, address = _family_of(path) or family, None
        files = _files(path, family, src, trg)
    elif family == "huggingface" and HUB_NAME.fullmatch(name):
        _refuse(given, ["sha256"], "a model on the Hub; use revision")
        if revision:
            _refuse(given, ["revision"], "a name that ends in its revision")
            address, given["revision"] = name, revision
    elif re.fullmatch(r"\w+", written):
        raise EntryError(unknown("model", written, presets.NAMES))
    else:
        hint = f'; did you mean "hf:{written}"?' if HUB_NAME.fullmatch(name) else ""
        raise EntryError(f"there is no {path}{hint}")

    if family == "native":
        _refuse(given, _PROMPTING, "a Marian or mtgraph model")
    else:
        _refuse(given, ["vocabulary"], "a Hugging Face model")
    if len(urls := given.get("vocabulary", [])) > 2 or not all(map(URL.fullmatch, urls)):
        raise EntryError("vocabulary is one URL, or the source's and the target's")
    settings: dict[str, Any] = dict.fromkeys(_KEYS) | {"vocabulary": []} | given
    return Start(family, files, settings | {"src": src, "trg": trg, "address": address})


def _in_release(path: Path) -> Path:
    """The model of a folder that was published to, or of one of its versions; else the path."""
    location, version = locations.split(str(path))
    with contextlib.suppress(OSError, ValueError):
        if version == locations.LATEST:
            version = (Path(location) / locations.LATEST).read_text().strip()
        if (Path(location) / version / locations.CHECKSUMS).is_file():
            return Path(location) / version / "model"
    return path


def _refuse(given: dict[str, Any], keys: Iterable[str], what: str) -> None:
    if stray := [key for key in keys if key in given]:
        raise EntryError(f"teacher.{stray[0]} has no meaning for {what}")


def _family_of(path: Path) -> str | None:
    if (path / "config.json").is_file():
        return "huggingface"
    try:
        return "native" if json.loads((path / "model.json").read_bytes()) else None
    except (OSError, ValueError):
        return None


def _files(path: Path, family: str, src: str, trg: str) -> dict[str, Path]:
    if path.name.endswith(model_files.ARCHIVES) and path.is_file():
        return {"start/archive": path}
    if path.is_dir() and (family == "huggingface" or (path / "model.json").exists()):
        return {"start": path}

    # Marian's folder also holds its checkpoints, which are large and are not needed.
    candidates = [path / name for name in model_files.MARIAN_WEIGHTS] if path.is_dir() else [path]
    weights = next((p for p in candidates if p.suffix == ".npz" and p.is_file()), None)
    if not weights:
        hint = f"; did you mean {path / 'model'}?" if (path / "model").is_dir() else ""
        raise EntryError(f"{path} is no model folder, archive or Marian .npz{hint}")
    for names in model_files.marian_vocabularies(src, trg):
        if all((weights.parent / name).is_file() for name in names):
            return {"start/model.npz": weights} | {f"start/{n}": weights.parent / n for n in names}
    raise EntryError(f"{weights} needs its SentencePiece vocabulary beside it, as vocab.spm")
