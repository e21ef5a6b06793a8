"""The settings of the `check-corrections` step, and the file that it writes."""

from mtgraph.config.settings.base import LanguagePair, Record

FORMAT = 1
RESULT = "corrections.json"
_SHARE_EXPECTED = 0.9


class Miss(Record, frozen=True):
    source: str
    correction: str
    translation: str


class Reproduction(Record, frozen=True):
    """How many of the corrections one model writes exactly."""

    format: int
    model: str
    corrections: int
    reproduced: int
    missed: list[Miss]

    @property
    def falls_short(self) -> bool:
        return self.reproduced < _SHARE_EXPECTED * self.corrections


class Settings(LanguagePair, frozen=True):
    model: str
