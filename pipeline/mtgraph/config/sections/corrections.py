"""The `corrections` section."""

from typing import Annotated

from mtgraph.config.schema.declaration import Section
from mtgraph.config.schema.validators import Number


class Corrections(Section, frozen=True):
    repeats: Annotated[int, Number(1, 1000)] = 20
    """How often the whole training shows each correction. Raise it if too few are reproduced."""
    replay: Annotated[float, Number(0.01, 1000)] = 6.0
    """The number of other pairs that a short fine-tuning shows for each showing of a correction.
    Raise it if the model forgets."""
