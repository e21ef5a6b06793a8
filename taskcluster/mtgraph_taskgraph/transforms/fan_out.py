"""Makes one task, or one input, for each member of a list.

    for-each: {model: models, test: test-sets}    every combination, as {model} and {test}
    only-if: dataset.threshold                    but none for which this is empty or zero

Each copy gets the `scope` in which its placeholders are then filled.
"""

import itertools
from collections.abc import Mapping
from typing import Any

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph_taskgraph import context
from mtgraph_taskgraph.placeholders import look_up
from mtgraph_taskgraph.transforms.base import Description, Descriptions, validated

_FAN_OUT = {vol.Optional("for-each"): {str: str}, vol.Optional("only-if"): str}

_SCHEMA = {**_FAN_OUT, vol.Optional("inputs"): [_FAN_OUT]}


def fan_out(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    outermost = context.of_parameters(config.params)
    for template in tasks:
        for task in _copies(template, outermost):
            inputs = task.get("inputs", [])
            task["inputs"] = [copy for input_ in inputs for copy in _copies(input_, task["scope"])]
            yield task


def _copies(template: Description, outer: Mapping[str, Any]) -> Descriptions:
    loops = template.get("for-each", {})
    body = {key: value for key, value in template.items() if key not in ("for-each", "only-if")}
    for members in itertools.product(*(look_up(name, outer) for name in loops.values())):
        scope = {**outer, **dict(zip(loops, members, strict=True))}
        if "only-if" not in template or look_up(template["only-if"], scope):
            yield body | {"scope": scope}


transforms = validated(fan_out, _SCHEMA)
