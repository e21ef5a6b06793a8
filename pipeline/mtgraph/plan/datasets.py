"""Turns the entries of `datasets` into what their tasks need: provider, files and a safe name."""

import codecs
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlsplit

from mtgraph import digest
from mtgraph.config import registry
from mtgraph.config.reading.document import EntryError
from mtgraph.suggest import closest, unknown

LANGUAGE_MARK = "[LANG]"
ROLES = ("train", "devtest", "test", "prompts", "preferences")
_LONGEST_SLUG = 48
_SHA256 = re.compile(r"[0-9a-fA-F]{64}")
_COMPRESSED = re.compile(r"\.(gz|zst|zstd|xz|bz2)$")
_READING = ("encoding", "columns", "delimiter", "quoting")


@dataclass(frozen=True)
class Dataset:
    name: str  # as written, but a path inside the config's folder is made relative
    role: str  # one of ROLES
    provider: str
    address: str | None  # what a remote provider calls it
    files: dict[str, Path]  # "src" and "trg", or "pairs"; known by their content
    urls: dict[str, str]  # likewise
    format: str | None  # of those
    modifier: str | None
    slug: str  # for labels, routes and folders; unique within the config
    sha256: list[str]
    references: list[Path]  # further ones, of a test set
    entry: dict[str, Any]

    @property
    def trusted(self) -> bool:
        return bool(self.entry.get("trusted"))

    @property
    def reading(self) -> dict[str, Any]:
        return {key: self.entry.get(key) for key in _READING}


def resolve(entry: dict[str, Any], role: str, base: Path, spellings: list[list[str]]) -> Dataset:
    """`spellings` holds the ways that a file name may spell the source and target language."""
    provider, modifier, address = _split(entry["name"])
    if modifier and role not in ("devtest", "test"):
        raise EntryError(f"aug-{modifier} is for validation and test sets")
    if modifier and entry.get("references"):
        raise EntryError(f"aug-{modifier} would not change the further references")
    files, urls, short = {}, {}, address
    if provider == "file":
        path = located(address, base)
        files = {k: _existing(map(Path, v)) for k, v in _sides(str(path), spellings).items()}
        address = str(path.relative_to(base)) if path.is_relative_to(base) else address
        short = path.name
    elif provider == "url":
        urls = {side: forms[0] for side, forms in _sides(address, spellings).items()}
        short = PurePath(urlsplit(address).path).name
    format_ = _format(entry, role, short, LANGUAGE_MARK in address) if files or urls else None
    if (role == "preferences") != (format_ == "preferences"):
        raise EntryError(
            "preferences are JSON Lines, from file_ or url_, under datasets.preferences"
        )
    if format_ == "monolingual" and role != "prompts":
        raise EntryError("only datasets.prompts may be monolingual")
    _check_options(entry, provider, format_)

    prefix = f"{provider}_aug-{modifier}" if modifier else provider
    return Dataset(
        name=f"{prefix}_{address}",
        role=role,
        provider=provider,
        address=None if files or urls else address,
        files=files,
        urls=urls,
        format=format_,
        modifier=modifier,
        slug=sanitize(f"{prefix}-{short.replace(LANGUAGE_MARK, '')}"),
        sha256=sorted(checksum.lower() for checksum in entry.get("sha256", [])),
        references=[_existing([base / name]) for name in entry.get("references", [])],
        entry=entry,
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


def located(address: str, base: Path) -> Path:
    """The absolute path that a config in the folder `base` means."""
    return Path(os.path.normpath(base / os.path.expanduser(address)))  # noqa: PTH111 (keeps ~x)


def first_differing(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> str | None:
    """Of two `datasets` sections, the first role among those of `merge` that names other sets."""

    def names(section: Mapping[str, Any], role: str) -> list[str]:
        return [e if isinstance(e, str) else e["name"] for e in section.get(role) or []]

    roles = ("train", "devtest", "test")
    return next((role for role in roles if names(ours, role) != names(theirs, role)), None)


def sanitize(name: str) -> str:
    """ASCII letters, digits and dashes: safe in a label, an index route and a path."""
    ascii_name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9]+", "-", ascii_name).strip("-")


def _split(name: str) -> tuple[str, str | None, str]:
    """`provider_[aug-MODIFIER_]address`"""
    provider, _, address = name.partition("_")
    if re.match("https?://", name):
        raise EntryError(f'a dataset is named provider_name; did you mean "url_{name}"?')
    if not address or not provider.replace("-", "").isalpha():
        raise EntryError(f'a dataset is named provider_name; did you mean "file_{name}"?')
    if provider not in registry.PROVIDERS:
        raise EntryError(unknown("provider", provider, registry.PROVIDERS))

    modifier = None
    if match := re.fullmatch("aug-([a-z-]+)_(.+)", address):
        modifier, address = match.groups()
        if modifier not in registry.MODIFIERS:
            raise EntryError(unknown("modifier", modifier, registry.MODIFIERS))
    known = registry.PROVIDERS[provider]
    if not re.fullmatch(known.pattern, address, re.DOTALL):
        raise EntryError(f"expected a name such as {provider}_{known.example}")
    return provider, modifier, address


def _sides(address: str, spellings: list[list[str]]) -> dict[str, list[str]]:
    if LANGUAGE_MARK not in address:
        return {"pairs": [address]}
    forms = ([address.replace(LANGUAGE_MARK, code) for code in codes] for codes in spellings)
    return dict(zip(("src", "trg"), forms, strict=True))


def _format(entry: dict[str, Any], role: str, file_name: str, is_two_files: bool) -> str:
    suffix = PurePath(_COMPRESSED.sub("", file_name.lower())).suffix
    by_suffix = (name for name, known in registry.FORMATS.items() if suffix in known.suffixes)
    otherwise = "aligned" if is_two_files else "monolingual" if role == "prompts" else "tsv"
    implied = "preferences" if role == "preferences" else next(by_suffix, otherwise)
    format_: str = entry.get("format", implied)
    if is_two_files and format_ != "aligned":
        advice = "name one file, or set `format: aligned`"
        raise EntryError(f"{LANGUAGE_MARK} is for two text files, and this is {format_}; {advice}")
    if format_ == "aligned" and not is_two_files:
        raise EntryError(f"aligned files are two: write {LANGUAGE_MARK} where their names differ")
    return format_


def _check_options(entry: dict[str, Any], provider: str, format_: str | None) -> None:
    understood = registry.FORMATS[format_].options if format_ else ()
    for key in _READING:
        if key in entry and key not in understood:
            raise EntryError(f"{key} has no meaning for {format_ or provider} data")
    if "format" in entry and not format_:
        raise EntryError("format is for file_ and url_ datasets")
    if "sha256" in entry and provider in ("file", "hfp"):
        pin = "its content" if provider == "file" else "@REVISION in its name"
        raise EntryError(f"sha256 is for downloads; this dataset is pinned by {pin}")
    if not all(map(_SHA256.fullmatch, entry.get("sha256", []))):
        raise EntryError("sha256 must be 64 hexadecimal digits")
    if len(set(entry.get("columns", "ab"))) != 2:
        raise EntryError("columns names two: the source's and the target's")
    if len(entry.get("delimiter", "\t")) != 1:
        raise EntryError('delimiter is one character, such as ";" or "\\t"')
    encoding = entry.get("encoding", "utf-8")
    try:
        codecs.getincrementaldecoder(encoding)
        "".encode(encoding)  # refuses codecs that are not for text
    except LookupError:
        raise EntryError(f'unknown encoding "{encoding}"; try cp1252 or utf-16-le') from None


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
