"""The stages that a run can start or stop at: the kinds that run a step."""

import functools
from pathlib import Path

from mtgraph.config.shipped import shipped

WHOLE_GRAPH = "all"
TOOL_KINDS = ("docker-image", "fetch", "toolchain")
_STEPS = Path(__file__).parents[1] / "steps"


@functools.cache
def kinds() -> tuple[str, ...]:
    every = (kind.parent.name for kind in shipped("taskcluster").glob("kinds/*/kind.yml"))
    return tuple(sorted(k for k in every if (_STEPS / f"{k.replace('-', '_')}.py").exists()))


def names() -> tuple[str, ...]:
    return (WHOLE_GRAPH, *kinds())
