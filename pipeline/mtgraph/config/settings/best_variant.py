from typing import Any

from mtgraph.config.settings.base import Record

STEP = "best-variant"


class Binding(Record, frozen=True):
    """The other step's settings and modules in one variant."""

    settings: dict[str, Any]
    uses: dict[str, str]


class Settings(Record, frozen=True):
    variants: dict[str, Binding]  # by their numbers
