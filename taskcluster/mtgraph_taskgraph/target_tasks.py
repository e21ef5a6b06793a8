"""Which tasks a graph is asked for. Their ancestors follow."""

from taskgraph.config import GraphConfig
from taskgraph.parameters import Parameters
from taskgraph.target_tasks import register_target_task, standard_filter
from taskgraph.taskgraph import TaskGraph

from mtgraph.config import stages
from mtgraph.errors import UsageError
from mtgraph_taskgraph.parameters import training_config


def pipeline(graph: TaskGraph, parameters: Parameters, graph_config: GraphConfig) -> list[str]:
    """The tasks of the config's `target-stage`."""
    stage = training_config(parameters).values["target-stage"]
    kinds = stages.kinds() if stage == stages.WHOLE_GRAPH else [stage]
    if labels := [label for label, task in graph.tasks.items() if task.kind in kinds]:
        return labels
    raise UsageError(f"this config has no {stage} task to stop at")


def ci(graph: TaskGraph, parameters: Parameters, graph_config: GraphConfig) -> list[str]:
    """Those, and whatever else runs on this push or pull request."""
    others = [
        label
        for label, task in graph.tasks.items()
        if "step" not in task.attributes and standard_filter(task, parameters)
    ]
    return pipeline(graph, parameters, graph_config) + others


for method in (pipeline, ci):
    register_target_task(method.__name__)(method)
