"""Taskgraph's entry into this package."""

import os
from importlib import import_module

from taskgraph.config import GraphConfig


def register(graph_config: GraphConfig) -> None:
    # Our kinds form a chain, so a process for each would only hash the same code again.
    os.environ.setdefault("TASKGRAPH_SERIAL", "1")
    for module in ("parameters", "target_tasks", "job_names", "actions.register"):
        import_module(f"{__package__}.{module}")
