from mtgraph.config.settings.base import Record

VERDICT = "gate.json"


class TestSet(Record, frozen=True):
    name: str
    floors: dict[str, float]
    ceilings: dict[str, float]


class Settings(Record, frozen=True):
    candidates: list[str]
    baseline: str | None
    sets: list[TestSet]
    tolerances: dict[str, float]
    level: float
    seed_spread: dict[str, float]
    large_drops: dict[str, float]
