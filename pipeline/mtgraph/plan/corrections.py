"""How corrections enter a training: in a short fine-tuning of their own, or among all the data."""

from collections.abc import Iterator

from mtgraph.config import presets
from mtgraph.config.reading.document import Problem
from mtgraph.config.settings.tokenize import CorrectionMix
from mtgraph.config.settings.train import Recipe
from mtgraph.config.validated import Config
from mtgraph.plan import earlier
from mtgraph.plan.earlier import EarlierData

_NO_OTHER_DATA = (
    "on corrections alone a model forgets the rest; give datasets.train too, or set teacher.model "
    "to a run whose results are kept, or to a model that was published with publish.corpora"
)


def replayed(config: Config) -> EarlierData | None:
    """Return the start's own data, if it has to stand in for `datasets.train`."""
    if not earlier.is_replayed(config):
        return None
    if not (found := earlier.of_start(config)):
        raise config.document.error(("datasets", "corrections"), _NO_OTHER_DATA)
    return found


def is_short(config: Config) -> bool:
    """Tell whether the teacher only has to learn the corrections, and to keep what it knows."""
    datasets = config.sections.datasets
    learns_more = "epochs" in config.values["teacher"] or datasets.mono_trg
    return bool(datasets.corrections and not learns_more and earlier.of_start(config))


def mix(config: Config, recipes: list[Recipe], is_short: bool, is_reversed: bool) -> CorrectionMix:
    wanted = config.sections.corrections
    if is_reversed:  # In the other direction they are ordinary pairs.
        return CorrectionMix(1.0, None)
    if is_short:
        return CorrectionMix(wanted.repeats, wanted.replay)
    epochs = max(1, min(recipe.epochs for recipe in recipes))
    return CorrectionMix(max(1.0, wanted.repeats / epochs), None)


def contradictions(config: Config) -> Iterator[Problem]:
    written, teacher = config.document.data.get("corrections") or {}, config.values["teacher"]
    if not config.sections.datasets.corrections:
        return
    is_fixed = teacher.get("epochs") == 0 or teacher.get("endpoint")
    if is_fixed and teacher["model"] not in presets.NAMES and not config.sections.student:
        yield ("teacher", "epochs"), "with 0 the model cannot learn datasets.corrections"
    if "replay" in written and not is_short(config):
        yield (
            ("corrections", "replay"),
            "every epoch shows all the data here; this is for an earlier run's model, "
            "without teacher.epochs",
        )
