"""The stages that a run can stop at: the kinds that run a step."""

import functools

from mtgraph.config.shipped import shipped

WHOLE_GRAPH = "all"


@functools.cache
def kinds() -> tuple[str, ...]:
    steps = shipped("taskcluster").joinpath("kinds").glob("*/kind.yml")
    return tuple(sorted(kind.parent.name for kind in steps))


def names() -> tuple[str, ...]:
    return (WHOLE_GRAPH, *kinds())
