"""The `memory` section."""

from typing import Annotated

from mtgraph.config.schema.declaration import Section
from mtgraph.config.schema.validators import Number


class Memory(Section, frozen=True):
    max_pairs: Annotated[int, Number(1, 1_000_000)] = 200_000
    """The most training pairs that the memory holds. A larger corpus gives its last pairs."""
