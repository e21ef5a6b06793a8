"""What the rest of mtgraph needs of a model's vocabulary, whoever made it."""

from collections.abc import Sequence
from typing import Protocol


class Tokenizer(Protocol):
    """For one side. Its text may hold slots."""

    unknown: int

    def encode(self, segments: Sequence[str]) -> list[list[int]]:
        """Each ends in the end-of-sentence token."""

    def decode(self, ids: Sequence[int]) -> str: ...

    def pieces_of(self, ids: Sequence[int]) -> list[str]: ...

    def ids_of(self, pieces: Sequence[str]) -> list[int]: ...


class Tokenizers(Protocol):
    @property
    def src(self) -> Tokenizer: ...

    @property
    def trg(self) -> Tokenizer: ...
