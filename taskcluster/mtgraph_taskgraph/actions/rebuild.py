"""The `rebuild-tools` action: build the images and toolchains again, under the same digests."""

from taskgraph.actions.util import create_tasks, fetch_graph_and_labels
from taskgraph.config import GraphConfig
from taskgraph.parameters import Parameters

from mtgraph.config.stages import TOOL_KINDS


def rebuild_tools(
    parameters: Parameters, graph_config: GraphConfig, _: None, group: str, __: None
) -> None:
    decision, graph, task_ids = fetch_graph_and_labels(parameters, graph_config, group)
    tools = [label for label, task in graph.tasks.items() if task.kind in TOOL_KINDS]
    scheduled = [label for label in tools if label in task_ids]
    create_tasks(graph_config, scheduled, graph, task_ids, parameters, decision)
