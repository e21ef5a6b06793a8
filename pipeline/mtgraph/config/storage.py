"""Any location that fsspec knows, with its failures as ours. Credentials are the environment's."""

import contextlib
import os
import re
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fsspec

from mtgraph import extras
from mtgraph.config import locations
from mtgraph.errors import DataError, MtgraphError, TransientError, UsageError

_SECRET_NAME = re.compile("SECRET|TOKEN|KEY|PASSWORD|CREDENTIAL")
_SHORTEST_SECRET = 6


@contextlib.contextmanager
def opened(location: str) -> Iterator[tuple[Any, str]]:
    """The file system, and the path in it."""
    try:
        if locations.is_remote(location):
            system, root = fsspec.url_to_fs(location, use_listings_cache=False)
        else:
            system, root = fsspec.filesystem("file"), os.path.abspath(location)  # noqa: PTH100
    except (ImportError, ValueError) as error:
        if isinstance(cause := error.__cause__, ModuleNotFoundError) and cause.name:
            raise UsageError(extras.lacking(location, [cause.name])) from None
        raise UsageError(f"{location}: {error}") from None
    try:
        yield system, root.rstrip("/")
    except MtgraphError:
        raise
    except Exception as error:  # each backend has its own
        is_network = isinstance(error, ConnectionError | TimeoutError)
        is_lasting = isinstance(error, OSError) and not is_network
        is_lasting |= "credentials" in str(error).lower()
        problem = _without_secrets(f"{location}: {type(error).__name__}: {error}")
        raise (DataError if is_lasting else TransientError)(problem) from None


def read(system: Any, path: str) -> bytes | None:
    try:
        return bytes(system.cat_file(path))
    except FileNotFoundError:
        return None


def put(system: Any, file: Path, path: str) -> None:
    with _whole(system, path) as draft:
        system.put_file(str(file.resolve()), draft)


def replace(system: Any, path: str, text: str) -> None:
    with _whole(system, path) as draft:
        system.pipe_file(draft, text.encode())


@contextlib.contextmanager
def _whole(system: Any, path: str) -> Iterator[str]:
    """Where to write, so that a reader finds all of it or else what was there before."""
    if system.async_impl:  # an object store sees to that by itself, and has no folders
        yield path
        return
    system.makedirs(path.rpartition("/")[0], exist_ok=True)
    draft = f"{path}.{secrets.token_hex(4)}.draft"
    try:
        yield draft
        system.mv(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            system.rm_file(draft)
        raise


def latest_version(location: str) -> str | None:
    with opened(location) as (system, root):
        if (text := read(system, f"{root}/{locations.LATEST}")) is None:
            return None
    if not locations.VERSION.fullmatch(version := text.decode(errors="replace").strip()):
        raise DataError(f"{location}/{locations.LATEST} does not name a version")
    return version


def _without_secrets(message: str) -> str:
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET:
            message = message.replace(value, f"[{name}]")
    return message
