"""The config's `evaluation`, `gate` and `publish` sections."""

from mtgraph.config import measures
from mtgraph.config.schema.validators import (
    Choice,
    Flag,
    ListOf,
    Number,
    Section,
    Text,
    optional,
    required,
)

_ANY = Number(-1000, 1000)


def _by_measure(what: str, number: Number, unless: str = "") -> Section:
    chosen = {name: m for name, m in measures.MEASURES.items() if m.better != unless}
    unit = dict.fromkeys(measures.FAULTS, ", in percent")
    keys = (optional(name, f"{what}: {m.title}{unit.get(name, '')}") for name, m in chosen.items())
    return Section(dict.fromkeys(keys, number))


FLOORS = _by_measure("Least", _ANY, unless="lower")
CEILINGS = _by_measure("Most", _ANY, unless="higher")
_DROPS = _by_measure("Worse by", Number(0))

EVALUATION = Section(
    {
        optional("metrics", "Besides BLEU and chrF", ["chrf++", "ter"]): ListOf(
            Choice("metric", measures.METRICS)
        ),
        optional("comet-model", "A folder or `NAME@COMMIT`; else wmt22-comet-da"): Text(),
    }
)

GATE = Section(
    {
        optional("floors", "On every test set", {}): FLOORS,
        optional("ceilings", "On every test set", {}): CEILINGS,
        optional("baseline", "`run:NAME`, `main`, a published location, or a model"): Text(),
        optional("tolerances", "Drops from the baseline that pass", measures.TOLERANCES): _DROPS,
        optional(
            "level", "Chance that an equally good model fails, at most", measures.LEVEL
        ): Number(0.001, 0.5),
    }
)

PUBLISH = Section(
    {
        required("location", "A folder, or an address that fsspec knows, such as `s3://…`"): Text(),
        optional("version", "Else it is named after the model's content"): Text(),
        optional("corpora", "Publish the training, validation and test sets too", False): Flag(),
    }
)
