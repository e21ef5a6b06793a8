"""The parameters of a graph that will really be created, by a decision task or by an action."""

import functools
import logging
import os
import subprocess
from collections.abc import Mapping
from typing import Any

from taskgraph.config import GraphConfig

from mtgraph.config import locations
from mtgraph.config.validated import Config
from mtgraph.plan import pinning
from mtgraph.plan.load import load
from mtgraph.plan.sweep import experiments_of, local_paths
from mtgraph_taskgraph import earlier_runs, main_model, parameters
from mtgraph_taskgraph.parameters import CI_CONFIG, REPOSITORY_ROOT, exit_on_usage_error

logger = logging.getLogger(__name__)


def add_parameters(graph_config: GraphConfig, decided: dict[str, Any]) -> None:
    """A push or a pull request runs the tests and `configs/ci.yml`."""
    with exit_on_usage_error():
        decided |= for_config(load(str(REPOSITORY_ROOT / CI_CONFIG)), graph_config, decided)
    if decided["target_tasks_method"] == "default":
        decided["target_tasks_method"] = "ci"


def for_config(
    config: Config, graph_config: GraphConfig, event: Mapping[str, Any]
) -> dict[str, Any]:
    _require_files_in_repository(config)
    location = experiments_of(config)[0].publish_location
    if location and not locations.is_remote(location):
        raise config.document.error(("publish", "location"), "a worker's folder does not last")
    of_run = functools.partial(main_model.address, config=config, graph_config=graph_config)
    config = pinning.pinned(config, of_run, pinning.latest_published)
    for note in config.notes:
        logger.info(note)
    reused = earlier_runs.before_start_stage(config, graph_config, event)
    return parameters.of_config(config) | reusing(reused)


def reusing(reused: earlier_runs.Reused) -> dict[str, Any]:
    existing = {label: task["origin"] for label, task in reused.items()}
    return {"reused_tasks": reused, "existing_tasks": existing}


def _require_files_in_repository(config: Config) -> None:
    """A worker has the clone and nothing else, and an action must not publish its other files."""
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=REPOSITORY_ROOT)
    tracked = {REPOSITORY_ROOT / os.fsdecode(name) for name in listing.split(b"\0")}
    for key, path in local_paths(config):
        files = [file.resolve() for file in [path, *path.rglob("*")] if file.is_file()]
        if not tracked.issuperset(files) or not parameters.in_repository(path):
            problem = f"{path} is not in the repository, so no worker can read it"
            raise config.document.error(key, problem)
