"""The outside tools that mtgraph can build, as their folders in `toolchains/` describe them."""

import functools
from collections.abc import Iterable
from pathlib import Path

import msgspec

from mtgraph.config.settings import fetch
from mtgraph.config.settings.base import Record
from mtgraph.shipped import shipped


class Toolchain(Record, frozen=True):
    """A `toolchain.yml`."""

    description: str
    python: list[str]
    platforms: list[str]
    alternative: str  # what to do where it cannot be built
    needs: list[str] = msgspec.field(default_factory=list)  # to build it, and to run it
    source: fetch.Settings | None = None
    programs: dict[str, str] = msgspec.field(default_factory=dict)  # with their Debian packages
    headers: dict[str, str] = msgspec.field(default_factory=dict)  # likewise
    resolve: bool = False
    environment: dict[str, str] = msgspec.field(default_factory=dict)  # of the build
    variant_of: str | None = None  # the toolchain that supplies the keys and files that it lacks


@functools.cache
def known() -> dict[str, Toolchain]:
    paths = sorted(shipped("toolchains").glob("*/toolchain.yml"))
    written = {path.parent.name: msgspec.yaml.decode(path.read_bytes()) for path in paths}
    return {
        name: msgspec.convert(written[keys.get("variant-of", name)] | keys, Toolchain)
        for name, keys in written.items()
    }


def file_of(name: str, file: str) -> Path | None:
    paths = (shipped("toolchains") / of / file for of in (name, known()[name].variant_of or name))
    return next((path for path in paths if path.exists()), None)


def requirements(name: str) -> list[str]:
    path = file_of(name, "requirements.txt")
    lines = path.read_text().splitlines() if path else []
    return sorted(filter(None, (line.partition("#")[0].strip() for line in lines)))


def with_needs(names: Iterable[str]) -> list[str]:
    """Each comes after those that it needs."""
    ordered = (each for name in names for each in [*with_needs(known()[name].needs), name])
    return list(dict.fromkeys(ordered))
