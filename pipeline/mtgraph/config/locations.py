"""Addresses of published models: `LOCATION`, which moves on, and `LOCATION@VERSION`."""

import re
from typing import NamedTuple

LATEST = "latest"
CHECKSUMS = "SHA256SUMS"
VERSION = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)
_REMOTE = re.compile(r"([a-z][a-z0-9+]*)://([^/]*).*", re.DOTALL)


class Published(NamedTuple):
    location: str
    version: str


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
