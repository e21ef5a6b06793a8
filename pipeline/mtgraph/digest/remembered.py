"""Remembers the statements of each source between commands, since parsing takes a second."""

import contextlib
import functools
import hashlib
import secrets
import sys
from pathlib import Path

import msgspec
import platformdirs

from mtgraph.digest import statements
from mtgraph.digest.statements import Statement

_DECODER = msgspec.msgpack.Decoder(list[Statement])


def read(source: bytes, package: str, is_config: bool) -> list[Statement]:
    """Return what `statements.read` does. A cache that fails costs time, and not correctness."""
    key = hashlib.sha256(f"{_reader()} {package} {is_config}\n".encode() + source).hexdigest()
    memo = platformdirs.user_cache_path("mtgraph") / "statements" / key
    with contextlib.suppress(OSError, msgspec.DecodeError):
        return _DECODER.decode(memo.read_bytes())
    found = statements.read(source, package, is_config)
    draft = memo.with_suffix(f".{secrets.token_hex(4)}")
    with contextlib.suppress(OSError):
        memo.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(msgspec.msgpack.encode(found))
        draft.replace(memo)
    return found


@functools.cache
def _reader() -> str:
    """Identify all else that the statements depend on."""
    own = hashlib.sha256(Path(statements.__file__).read_bytes()).hexdigest()
    return f"{own} {sys.version}"
