"""The `train` action: run a whole config."""

from typing import Any

from taskgraph.config import GraphConfig
from taskgraph.parameters import Parameters

from mtgraph.config import json_schema, schema
from mtgraph.config.spec import CONFIG_FOLDER
from mtgraph_taskgraph.actions.launch import launch
from mtgraph_taskgraph.parameters import exit_on_usage_error


def input_schema(graph_config: GraphConfig) -> dict[str, Any]:
    derived: dict[str, Any] = json_schema.of(schema.ROOT) | {"type": "object"}
    derived["properties"][CONFIG_FOLDER] = {
        "type": "string",
        "description": "Where the paths of file_ datasets start, from the root of the repository",
        "default": ".",
    }
    return derived


def train(
    parameters: Parameters, graph_config: GraphConfig, given: dict[str, Any], group: str, _: None
) -> None:
    written = dict(given or {})
    folder = written.pop(CONFIG_FOLDER, ".")
    with exit_on_usage_error():
        launch(parameters, graph_config, group, written=written, folder=folder, reused={})
