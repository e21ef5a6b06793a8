"""The one reading of a model's address, wherever a config or a command takes a model."""

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mtgraph.config import locations, model_files
from mtgraph.config.reading.document import EntryError

MAIN = "main"
RUN = "run:"
API = "api:"
URL = re.compile(r"https?://[^\s/]+/\S*")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")

Place = Literal["run", "published", "url", "disk", "hub", "api"]
_PLACES: dict[Place, tuple[str, str | None]] = {  # what a message calls it, and what pins it
    "run": ("a run's model", None),
    "published": ("a published model", None),
    "url": ("a URL; use sha256", "sha256"),
    "disk": ("a local model, which is known by its content", None),
    "hub": ("a model on the Hub; use revision", "revision"),
    "api": ("a model at an endpoint", None),
}


@dataclass(frozen=True)
class Address:
    place: Place
    name: str  # as written, without `hf:` and its pins; on the disk, an absolute path
    family: str = "native"
    revision: str | None = None
    sha256: str | None = None

    @property
    def remote(self) -> str | None:
        return None if self.place == "disk" else self.name

    @property
    def moves_on(self) -> bool:
        """Whether it means another model as time passes, and so must be pinned before a run."""
        is_latest = locations.split(self.name).version == locations.LATEST
        return self.place == "run" or (self.place == "published" and is_latest)


def resolve(
    written: str,
    base: Path,
    revision: str | None = None,
    sha256: str | None = None,
    *,
    needs_prefix: bool = True,
) -> Address:
    """Tell where a model is. Unless `needs_prefix`, a name on the Hub may lack its `hf:`."""
    name = written.removeprefix("hf:")
    family = "native" if name == written else "huggingface"
    path = _model_in_release(locations.located(name, base))
    place: Place
    if written == MAIN or written.startswith(RUN):
        place = "run"
    elif written.startswith(API):
        place, family = "api", "endpoint"
        if not re.fullmatch(r"\S(.*\S)?", written.removeprefix(API)) or "://" in written:
            raise EntryError(
                "after api: comes the name by which the server knows the model, "
                "and the server's address is the endpoint"
            )
    elif locations.is_published(name):
        if locations.has_credentials(name):
            raise EntryError("the address must hold no credentials; they come from the environment")
        place = "published"
    elif URL.fullmatch(name):
        place, (name, _, fragment) = "url", name.partition("#sha256=")
        sha256 = _either("sha256", sha256, fragment)
    elif name and os.path.exists(path):  # noqa: PTH110 (false for a name that is too long)
        place, name, family = "disk", str(path), _family_of(path) or family
    elif _HUB_NAME.fullmatch(name.partition("@")[0]):
        if family == "native" and needs_prefix:
            raise EntryError(f'there is no {path}; did you mean "hf:{written}"?')
        place, (name, _, suffix) = "hub", name.partition("@")
        revision = _either("revision", revision, suffix)
    else:
        raise EntryError(f"there is no {path}, and it is not a name on the Hugging Face Hub either")

    described, pin = _PLACES[place]
    for key, value in {"revision": revision, "sha256": sha256}.items():
        if value and key != pin:
            raise EntryError(f"{key} has no meaning for {described}")
    return Address(place, name, family, revision, sha256)


def files_of(address: Address, src: str, trg: str) -> dict[str, Path]:
    """Return what is read of a local translation model, by its names in the input folder."""
    path = Path(address.name)
    if address.place != "disk":
        return {}
    if path.name.endswith(model_files.ARCHIVES) and path.is_file():
        return {"start/archive": path}
    if path.is_dir() and (address.family == "huggingface" or (path / "model.json").exists()):
        return {"start": path}

    # Marian's folder also holds its checkpoints, which are large and are not needed.
    candidates = [path / name for name in model_files.MARIAN_WEIGHTS] if path.is_dir() else [path]
    weights = next((p for p in candidates if p.suffix == ".npz" and p.is_file()), None)
    if not weights and (bergamot := model_files.bergamot_files(path)):
        return {f"start/{file.name}": file for file in bergamot}
    if not weights:
        hint = f"; did you mean {path / 'model'}?" if (path / "model").is_dir() else ""
        others = "an archive, a Marian .npz or a Bergamot folder"
        raise EntryError(f"{path} is not a model folder, {others}{hint}")
    for names in model_files.marian_vocabularies(src, trg):
        if all((weights.parent / name).is_file() for name in names):
            return {"start/model.npz": weights} | {f"start/{n}": weights.parent / n for n in names}
    raise EntryError(f"{weights} needs its SentencePiece vocabulary beside it, as vocab.spm")


def _either(key: str, given: str | None, in_address: str) -> str | None:
    if given and in_address:
        raise EntryError(f"{key} has no meaning for an address that ends in its {key}")
    return given or in_address or None


def _model_in_release(path: Path) -> Path:
    """Return the model of a folder that was published to, or of a version; else the path."""
    location, version = locations.split(str(path))
    with contextlib.suppress(OSError, ValueError):
        if version == locations.LATEST:
            version = (Path(location) / locations.LATEST).read_text().strip()
        if (Path(location) / version / locations.CHECKSUMS).is_file():
            return Path(location) / version / "model"
    return path


def _family_of(path: Path) -> str | None:
    if (path / "config.json").is_file():
        return "huggingface"
    return "native" if (path / "model.json").is_file() else None
