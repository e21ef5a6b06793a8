"""Where a config's paths lead, and a published model's address: `LOCATION[@VERSION]`."""

import os
import re
from pathlib import Path
from typing import NamedTuple

LATEST = "latest"
CHECKSUMS = "SHA256SUMS"
VERSION = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)
_REMOTE = re.compile(r"([a-z][a-z0-9+]*)://([^/]*).*", re.DOTALL)


class Published(NamedTuple):
    location: str
    version: str


def located(address: str, base: Path) -> Path:
    """Return the absolute path that a config in the folder `base` means."""
    return Path(os.path.normpath(base / os.path.expanduser(address)))  # noqa: PTH111 (keeps ~x)


def absolute(location: str, base: Path) -> str:
    """Return a remote location as it is, and a folder as its absolute path."""
    return location if is_remote(location) else str(located(location, base))


def is_remote(location: str) -> bool:
    return bool(_REMOTE.fullmatch(location))


def split(address: str) -> Published:
    location, mark, version = address.rpartition("@")
    if mark and VERSION.fullmatch(version):
        return Published(location.rstrip("/"), version)
    return Published(address.rstrip("/"), LATEST)


def is_published(address: str) -> bool:
    """Of remote addresses. On the web, other things are served too, so there it needs its `@`."""
    if not (remote := _REMOTE.fullmatch(address)):
        return False
    return remote[1] not in ("http", "https") or split(address).location != address.rstrip("/")


def has_credentials(location: str) -> bool:
    remote = _REMOTE.fullmatch(location)
    return bool(remote and (re.search(":.*@", remote[2]) or "?" in location))
