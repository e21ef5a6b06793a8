"""Makes one task, or one input, for each member of a list.

    for-each: {scorer: data.scorers, set: scorer.scores}    nested loops, which also set {position}
    only-if: set.threshold                                  but none for which this is empty or 0
    unless: scorer.model                                    nor for which this is not

Each copy gets the `scope` in which its placeholders are then filled. All this is done once for each
variant of a sweep, and for each direction. A task with `pair: null` is made for the first alone.
"""

import functools
import itertools
import sysconfig
from collections.abc import Iterator, Mapping
from typing import Any

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph import digest
from mtgraph.config.settings.report import reported_config
from mtgraph.config.validated import Config
from mtgraph.plan import toolchains
from mtgraph.plan.sweep import experiments_of, variants_of
from mtgraph_taskgraph.parameters import training_config
from mtgraph_taskgraph.placeholders import attributes_of, fill, look_up
from mtgraph_taskgraph.transforms.base import Description, Descriptions, validated

_WORKERS_PLATFORM = "linux-x86_64"
_FAN_OUT = {"for-each": {str: vol.Any(str, list)}, "only-if": str, "unless": str}

Scope = Mapping[str, Any]


def fan_out(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    scopes = _scopes_of(config.params)
    for template, outermost in itertools.product(tasks, scopes):
        number = outermost["variant-number"]
        for task in _copies({"pair": "{pair}", **template, "variant-number": number}, outermost):
            if outermost["data"].is_reversed and not fill(task["pair"], task["scope"]):
                continue  # The first direction has it.
            inputs = task.get("inputs", [])
            task["inputs"] = [copy for input_ in inputs for copy in _copies(input_, task["scope"])]
            yield task


def _scopes_of(parameters: Scope) -> list[Scope]:
    """Return each experiment's attributes, and what depends on where and how it is run."""
    is_local = parameters["runs_on"] == "local"
    platform = sysconfig.get_platform() if is_local else _WORKERS_PLATFORM
    scopes = _attributes(training_config(parameters), platform)
    of_the_run = {
        # Level 3 is the main branch, where no pull request runs.
        "publishes": scopes[0]["publish-location"] and (is_local or parameters["level"] == "3"),
        "reused": [
            {"label": label, "origin": reused["origin"], "despite": reused.get("despite", [])}
            for label, reused in parameters.get("reused_tasks", {}).items()
        ],
    }
    return [{**scope, **of_the_run} for scope in scopes]


@functools.lru_cache(maxsize=1)
def _attributes(config: Config, platform: str) -> list[Scope]:
    of_the_config = {
        "toolchain-builds": toolchains.builds(platform),
        "config-digest": digest.of_value(reported_config(config.values)),
        "swept-values": [variant.values for variant in variants_of(config)],
    }
    return [
        {name: look_up(name, direction) for name in attributes_of(direction)}
        | of_the_config
        | {"variant-number": number}
        for number, experiment in enumerate(experiments_of(config))
        for direction in experiment.directions
    ]


def _copies(template: Description, outer: Scope) -> Descriptions:
    body = {key: value for key, value in template.items() if key not in _FAN_OUT}
    for scope in _loops(list(template.get("for-each", {}).items()), outer):
        is_wanted = "only-if" not in template or look_up(template["only-if"], scope)
        if is_wanted and not ("unless" in template and look_up(template["unless"], scope)):
            yield body | {"scope": scope}


def _loops(loops: list[tuple[str, str | list[Any]]], scope: Scope) -> Iterator[Scope]:
    if not loops:
        yield scope
        return
    (variable, members), *inner = loops
    for position, member in enumerate(
        look_up(members, scope) if isinstance(members, str) else members
    ):
        yield from _loops(inner, {**scope, variable: member, "position": position})


transforms = validated(fan_out, {**_FAN_OUT, "inputs": [_FAN_OUT]})
