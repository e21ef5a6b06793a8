"""`samples.json` of the `report` kind: a few of the best model's translations."""

from mtgraph.config.settings.base import Record

FILE_NAME = "samples.json"
FORMAT = 1


class Samples(Record, frozen=True):
    format: int
    pairs: list[tuple[str, str]]  # of a source and its translation
