"""The limits on what clients may ask of the server."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 1 << 20
    characters: int = 10_000  # of one text, which is never split between batches
    texts: int = 1_000  # of one request
    queue: int = 256  # requests that wait or are being translated, for all models together
    body_seconds: float = 30  # within which a request's body must arrive
