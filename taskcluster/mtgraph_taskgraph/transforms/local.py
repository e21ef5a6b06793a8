"""Finishes a task for a runner other than Taskcluster, which has no use for a definition."""

from taskgraph.transforms.base import TransformConfig, TransformSequence

from mtgraph_taskgraph.transforms.base import Descriptions

transforms = TransformSequence()


@transforms.add
def without_definition(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    for task in tasks:
        yield task | {"task": {}}
