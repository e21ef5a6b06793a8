"""Reads a server's key from the environment, and keeps it out of what is shown or stored."""

import os
import re
from dataclasses import dataclass, field

from mtgraph.errors import UsageError

_DEFAULT_VARIABLE = "OPENAI_API_KEY"
_PART_IN_MESSAGES = 6  # characters in a row, since a server may echo a key cut short or escaped
_PART_IN_REPLIES = 16


@dataclass(frozen=True)
class ApiKey:
    variable: str | None
    secret: str = field(repr=False)  # empty if no key is sent

    def redacted(self, message: str) -> str:
        hidden = {
            place
            for part in self._parts(_PART_IN_MESSAGES)
            for found in re.finditer(re.escape(part), message)
            for place in range(*found.span())
        }
        marked = "".join("\0" if i in hidden else char for i, char in enumerate(message))
        return re.sub("\0+", "[key]", marked)

    def is_in(self, reply: str) -> bool:
        """A short stand-in such as "ollama" or "anything" is no secret, and may be a word."""
        if len(self.secret) < (12 if self.secret.isalpha() else 8):
            return False
        return any(part in reply for part in self._parts(_PART_IN_REPLIES))

    def _parts(self, length: int) -> set[str]:
        starts = range(max(len(self.secret) - length, 0) + 1)
        return {self.secret[start : start + length] for start in starts} - {""}


def read(variable: str | None) -> ApiKey:
    """`variable` is the config's `key-variable`. Only one that is named there must be set."""
    if variable == "none":
        return ApiKey(None, "")
    name = variable or _DEFAULT_VARIABLE
    secret = os.environ.get(name, "").strip()
    if variable and not secret:
        raise UsageError(f"the endpoint's key is missing: set {name} in the environment")
    if not re.fullmatch("[!-~]*", secret):
        raise UsageError(f"{name} is no key: it holds a space, or a character that is not ASCII")
    return ApiKey(name, secret)
