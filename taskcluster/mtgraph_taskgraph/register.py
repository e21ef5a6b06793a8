"""Taskgraph's entry into this package."""

import gc
import os
from importlib import import_module

from taskgraph.config import GraphConfig
from taskgraph.generator import Kind

from mtgraph.config import stages

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_load_kind_yml = Kind.load


def register(graph_config: GraphConfig) -> None:
    # Our kinds form a chain, so a process for each would only hash the same code again.
    os.environ.setdefault("TASKGRAPH_SERIAL", "1")
    # Syntax trees and task definitions are many objects in few cycles, and seeking those is slow.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for module in ("parameters", "target_tasks", "job_names", "actions.register"):
        import_module(f"{__package__}.{module}")
    Kind.load = _load_kind


def _load_kind(root: str, graph_config: GraphConfig, name: str) -> Kind:
    """Taskgraph orders the kinds before any loader runs, and knows them only by their folders."""
    kind = _load_kind_yml(root, graph_config, name)
    loop = stages.loop_of(name)
    members = [kind, *(_load_kind_yml(root, graph_config, folder) for folder in loop)]
    needed = [parent for each in members for parent in each.config.get("kind-dependencies", [])]
    kind.config["kind-dependencies"] = [
        folder for folder in stages.folders_of(needed) if folder not in (name, *loop)
    ]
    kind.config["loop"] = members[1:]
    return kind
