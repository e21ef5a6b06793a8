"""Publishes models, and fetches published ones.

LOCATION/VERSION/...          never changes once it is whole
LOCATION/VERSION/SHA256SUMS   written after the rest, and so the sign that it is whole
LOCATION/latest               a version's name; written last of all
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from mtgraph import digest, versioned
from mtgraph.config import locations, storage
from mtgraph.errors import DataError
from mtgraph.events import Events

FORMAT = 1
_ABOUT = "release.json"
_MODEL = "model/"


def files_under(folder: Path) -> dict[str, Path]:
    """Returns the files by their relative names, following links."""
    walk = os.walk(folder, followlinks=True)
    paths = (Path(parent, name) for parent, _, names in walk for name in names)
    return {str(path.relative_to(folder)): path for path in sorted(paths)}


def publish(location: str, version: str | None, files: Mapping[str, Path], events: Events) -> str:
    """Returns the version, which unless it is given is named after the model's content."""
    sums = {name: digest.of_file(path) for name, path in files.items()}
    version = version or digest.of_value(_of_model(sums))[:12]
    with storage.opened(location) as (system, root):
        folder = f"{root}/{version}"
        if not (earlier := _read_sums(system, folder)):
            for done, (name, path) in enumerate(files.items(), 1):
                storage.put(system, path, f"{folder}/{name}")
                events.progress("publishing", done, len(files))
            about = json.dumps({"format": FORMAT, "version": version})
            listing = "".join(f"{checksum}  {name}\n" for name, checksum in sums.items())
            storage.replace(system, f"{folder}/{_ABOUT}", about)
            storage.replace(system, f"{folder}/{locations.CHECKSUMS}", listing)
        elif _of_model(earlier) != _of_model(sums):
            raise DataError(f"{location}@{version} is another model already; choose a new version")
        storage.replace(system, f"{root}/{locations.LATEST}", f"{version}\n")
    return version


def fetch_model(address: str, folder: Path) -> None:
    """Copies a published model into a new folder, and checks each file's checksum."""
    location, version = locations.split(address)
    if version == locations.LATEST and not (version := storage.latest_version(location) or ""):
        raise DataError(f"nothing is published at {location}")
    with storage.opened(location) as (system, root):
        if not (sums := _of_model(_read_sums(system, f"{root}/{version}"))):
            raise DataError(f"{location} has no whole version {version}")
        about = json.loads(system.cat_file(f"{root}/{version}/{_ABOUT}"))
        versioned.check(about["format"], FORMAT, address)
        for name, checksum in sums.items():
            path = folder / name.removeprefix(_MODEL)
            if not _copy_checked(system, f"{root}/{version}/{name}", path, checksum, within=folder):
                raise DataError(f"{location}@{version}: {name} does not match its checksum")


def fetch_file(address: str, name: str, folder: Path) -> Path | None:
    """Copies a file of a published version into a folder, if the version has it, and checks it."""
    location, version = locations.split(address)
    with storage.opened(location) as (system, root):
        if not (checksum := _read_sums(system, f"{root}/{version}").get(name)):
            return None
        if not _copy_checked(system, f"{root}/{version}/{name}", folder / name, checksum, folder):
            raise DataError(f"{address}: {name} does not match its checksum")
    return folder / name


def _copy_checked(system: Any, remote: str, path: Path, checksum: str, within: Path) -> bool:
    if ".." in PurePosixPath(path).parts[len(within.parts) :] or not path.is_relative_to(within):
        raise DataError(f"{remote}: its name leads out of its folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    system.get_file(remote, str(path))
    return digest.of_file(path) == checksum


def _read_sums(system: Any, folder: str) -> dict[str, str]:
    lines = (storage.read(system, f"{folder}/{locations.CHECKSUMS}") or b"").decode().splitlines()
    return {name: checksum for checksum, _, name in (line.partition("  ") for line in lines)}


def _of_model(sums: Mapping[str, str]) -> dict[str, str]:
    return {name: checksum for name, checksum in sums.items() if name.startswith(_MODEL)}
