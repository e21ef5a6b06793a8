"""Taskgraph's entry into this package."""

from importlib import import_module

from taskgraph.config import GraphConfig


def register(graph_config: GraphConfig) -> None:
    for module in ("parameters", "target_tasks"):
        import_module(f"{__package__}.{module}")
