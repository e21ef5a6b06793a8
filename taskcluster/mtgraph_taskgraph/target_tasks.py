"""Which tasks a graph is asked for. Their ancestors follow."""

from taskgraph.config import GraphConfig
from taskgraph.parameters import Parameters
from taskgraph.target_tasks import register_target_task
from taskgraph.taskgraph import TaskGraph

from mtgraph.config import stages
from mtgraph_taskgraph.parameters import training_config


def pipeline(graph: TaskGraph, parameters: Parameters, graph_config: GraphConfig) -> list[str]:
    """The tasks of the config's `target-stage`."""
    stage = training_config(parameters).values["target-stage"]
    kinds = stages.kinds() if stage == stages.WHOLE_GRAPH else [stage]
    return [label for label, task in graph.tasks.items() if task.kind in kinds]


register_target_task("pipeline")(pipeline)
