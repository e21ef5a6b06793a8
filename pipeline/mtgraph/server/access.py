"""Decides whom the server answers."""

import functools
import hashlib
import hmac
import ipaddress
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from starlette.exceptions import HTTPException

from mtgraph.errors import UsageError

KEY_VARIABLE = "MTGRAPH_API_KEY"


def key_from(environment: Mapping[str, str]) -> str | None:
    """An empty key is refused, since a secret that failed to load would leave the server open."""
    if (key := environment.get(KEY_VARIABLE)) is not None and not key.strip():
        raise UsageError(f"{KEY_VARIABLE} is empty; give it a value, or unset it")
    return key and key.strip()


@dataclass(frozen=True)
class Access:
    key: str | None = field(default=None, repr=False)
    address: str = "127.0.0.1"  # on which the server listens

    @functools.cached_property
    def _is_loopback(self) -> bool:
        return ipaddress.ip_address(self.address).is_loopback

    @property
    def warning(self) -> str | None:
        if self.key is not None or self._is_loopback:
            return None
        return (
            f"{self.address} is not loopback and {KEY_VARIABLE} is not set, so anyone who can "
            "reach this port can use the models and read from their memories"
        )

    def check_key(self, given: str | None) -> None:
        """The statuses are LibreTranslate's."""
        if self.key is None:
            return
        if not given:
            raise HTTPException(400, "Please contact the server operator to get an API key")
        if not hmac.compare_digest(_digest(given), _digest(self.key)):
            raise HTTPException(403, "Invalid API key")

    def check_host(self, header: str) -> None:
        """Without a key, a server on loopback answers only to `localhost` and to addresses.

        Otherwise any web page could read its replies, by having its own name resolve to loopback.
        """
        if self.key is not None or not self._is_loopback:
            return
        host = re.sub(r":\d*$", "", header).strip("[]").lower()
        if host and host.rpartition(".")[2] != "localhost" and not _is_address(host):
            raise HTTPException(
                403, f"To reach this server by another name than localhost, set {KEY_VARIABLE}"
            )


def _digest(key: str) -> bytes:
    """Digests are compared, so that the time does not tell the key's length either."""
    return hashlib.sha256(key.encode(errors="surrogateescape")).digest()


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
