"""Turns the entries of `datasets` into what their tasks need: provider, files and a safe name."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mtgraph import digest
from mtgraph.config import registry
from mtgraph.config.suggest import closest, unknown

LANGUAGE_MARK = "[LANG]"
_LONGEST_SLUG = 48
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*==[A-Za-z0-9][\w.!+-]*", re.ASCII)
_SHA256 = re.compile(r"[0-9a-fA-F]{64}")


class EntryError(Exception):
    """What is wrong with an entry. The caller knows where it was written."""


@dataclass(frozen=True)
class Dataset:
    name: str  # as written, but a path inside the config's folder is made relative
    role: str  # train, devtest or test
    provider: str
    address: str | None  # what a remote provider calls it; local files are known by content
    files: dict[str, Path]  # "src" and "trg", or "pairs"
    slug: str  # for labels, routes and folders; unique within the config
    limit: int | None
    sha256: str | None
    trusted: bool


def resolve(entry: dict[str, Any], role: str, base: Path, spellings: list[list[str]]) -> Dataset:
    """`spellings` holds the ways that a file name may spell the source and target language."""
    provider, address = _split(entry["name"])
    sha256 = entry.get("sha256")
    if sha256 and not _SHA256.fullmatch(sha256):
        raise EntryError("sha256 must be 64 hexadecimal digits")

    files = {}
    if provider == "file":
        if sha256:
            raise EntryError("sha256 pins downloads; a local file is known by its content")
        path = Path(os.path.normpath(base / os.path.expanduser(address)))  # noqa: PTH111 (keeps ~name)
        files = _local_files(path, spellings)
        address = str(path.relative_to(base)) if path.is_relative_to(base) else address
    elif not _REQUIREMENT.fullmatch(address):
        raise EntryError("name one version of a package, such as pypi_Django==6.1.4")

    short = Path(address).name.replace(LANGUAGE_MARK, "") if files else address
    return Dataset(
        name=f"{provider}_{address}",
        role=role,
        provider=provider,
        address=None if files else address,
        files=files,
        slug=sanitize(f"{provider}-{short}"),
        limit=entry.get("limit"),
        sha256=sha256.lower() if sha256 else None,
        trusted=entry.get("trusted", False),
    )


def with_unique_slugs(datasets: list[Dataset]) -> list[Dataset]:
    """Tell apart, by a hash of the full name, the slugs that are equal or have to be cut."""
    uses = Counter(dataset.slug for dataset in datasets)

    def unique(dataset: Dataset) -> str:
        if uses[dataset.slug] == 1 and len(dataset.slug) <= _LONGEST_SLUG:
            return dataset.slug
        suffix = digest.of_value([dataset.role, dataset.name])[:8]
        return f"{dataset.slug[: _LONGEST_SLUG - 9].rstrip('-')}-{suffix}"

    return [replace(dataset, slug=unique(dataset)) for dataset in datasets]


def sanitize(name: str) -> str:
    """ASCII letters, digits and dashes: safe in a label, an index route and a path."""
    ascii_name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9]+", "-", ascii_name).strip("-")


def _split(name: str) -> tuple[str, str]:
    provider, _, address = name.partition("_")
    if provider in registry.IMPORTERS and address:
        return provider, address
    if address and provider.replace("-", "").isalpha():
        raise EntryError(unknown("provider", provider, registry.IMPORTERS))
    raise EntryError(f'a dataset is named provider_name; did you mean "file_{name}"?')


def _local_files(path: Path, spellings: list[list[str]]) -> dict[str, Path]:
    if LANGUAGE_MARK not in str(path):
        return {"pairs": _existing([path])}
    return {
        side: _existing(Path(str(path).replace(LANGUAGE_MARK, code)) for code in codes)
        for side, codes in zip(("src", "trg"), spellings, strict=True)
    }


def _existing(candidates: Iterable[Path]) -> Path:
    paths = list(candidates)
    try:
        if found := next((path for path in paths if path.is_file()), None):
            found.open("rb").close()
            return found
        if paths[0].is_dir():
            raise EntryError(f"{paths[0]} is a folder; name a file in it")
        folder = paths[0].parent
        neighbours = [path.name for path in folder.iterdir()] if folder.is_dir() else []
    except OSError as error:
        raise EntryError(f"cannot read {error.filename}: {error.strerror}") from None
    match = closest(paths[0].name, neighbours)
    raise EntryError(f"no file {paths[0]}" + (f'; did you mean "{match}"?' if match else ""))
