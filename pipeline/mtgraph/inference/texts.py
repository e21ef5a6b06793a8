"""What files, the server and the API ask of a model that is loaded."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol


class Translated(NamedTuple):
    text: str  # which is empty if an endpoint's reply was dropped
    origin: Literal["memory", "machine"]


class TextTranslator(Protocol):
    @property
    def src(self) -> str: ...

    @property
    def trg(self) -> str: ...

    def translated(self, texts: Sequence[str]) -> list[Translated]:
        """Translate texts, which may hold line breaks, placeholders and inline tags."""
