"""What can be wrong with a config in which a server runs a model."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from mtgraph.config import directions
from mtgraph.config.reading.document import Problem
from mtgraph.config.validated import Config
from mtgraph.plan.addresses import API
from mtgraph.plan.experiment import Experiment

_NO_WEIGHTS = "a model at an endpoint has no weights here"
_MODEL_KEYS = {"teacher": "model", "backward": "model", "student": "model", "gate": "baseline"}


def contradictions(config: Config, experiment: Experiment) -> Iterator[Problem]:
    yield from _sections(config)
    if experiment.other_direction:
        yield from _other_direction(config)
    yield from _keys(config)
    if "endpoint" in config.values.get("backward", {}):
        written = config.document.data.get("back-translation") or {}
        for key in sorted(written.keys() & {"beam-size", "temperature", "top-k"}):
            yield ("back-translation", key), "the server decides this; see backward.endpoint"
    for direction in experiment.directions:
        yield from _uses_of_weights(config, direction)


def _sections(config: Config) -> Iterator[Problem]:
    for name, key in _MODEL_KEYS.items():
        section = config.values.get(name, {})
        is_remote = str(section.get(key)).startswith(API)
        if "endpoint" in section and not is_remote:
            yield (name, "endpoint"), f"needs {name}.{key} to be an address such as api:NAME"
        elif is_remote and name == "student":
            yield (name, key), f"{_NO_WEIGHTS}, so no student can start from it"
        elif is_remote and section.get("epochs"):
            yield (name, "epochs"), f"{_NO_WEIGHTS}, so it cannot be trained"


def _other_direction(config: Config) -> Iterator[Problem]:
    other = directions.reversed_(config).values
    for name, key in (("teacher", "model"), ("gate", "baseline")):
        written = config.values.get("other-direction", {}).get(key)
        has_model = written and other.get(name, {}).get(key)
        if has_model and "endpoint" in other[name] and not written.startswith(API):
            problem = f"both directions share {name}.endpoint, so this must be api:NAME too"
            yield ("other-direction", key), problem


def _keys(config: Config) -> Iterator[Problem]:
    """One provider's key must not reach another only because both take the default."""
    first_with_default: dict[str | None, str] = {}
    for name in _MODEL_KEYS:
        endpoint = config.values.get(name, {}).get("endpoint")
        if endpoint and "key-variable" not in endpoint:
            first_with_default.setdefault(urlsplit(endpoint["url"]).hostname, name)
    first, *others = first_with_default.values() or [""]
    for name in others:
        yield (
            (name, "endpoint"),
            f"this host would get the same key as {first}.endpoint; "
            "give one of them a key-variable, which may be `none`",
        )


def _uses_of_weights(config: Config, direction: Experiment) -> Iterator[Problem]:
    sections, is_final = config.sections, direction.final_model.family_name == "endpoint"
    if direction.tuning and direction.tuning.start.family_name == "endpoint":
        yield ("rl",), f"{_NO_WEIGHTS}, so it cannot be tuned"
    if is_final and sections.datasets.corrections:
        yield ("datasets", "corrections"), f"{_NO_WEIGHTS}, so it cannot learn these"
    advice = "add a `student` section, and the student is shipped instead"
    if is_final and sections.export.formats:
        yield ("export", "formats"), f"{_NO_WEIGHTS}; {advice}"
    if is_final and sections.publish:
        yield ("publish",), f"{_NO_WEIGHTS}; {advice}"
