"""The parameters that mtgraph adds to Taskgraph's: which config, and where it will run."""

import functools
import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec
from taskgraph.parameters import Parameters, extend_parameters_schema

from mtgraph.config.document import Document
from mtgraph.config.load import Config, load, validate
from mtgraph.errors import UsageError

# Taskgraph can only link to sources on GitHub. The address is shown, never contacted.
PLACEHOLDER_REPOSITORY = "https://github.com/mtgraph/mtgraph"


class MtgraphParameters(msgspec.Struct):
    training_config: dict[str, Any]  # as written, without defaults
    training_config_dir: str
    runs_on: Literal["local", "taskcluster"]


def of_config(config: Config) -> dict[str, Any]:
    return {"training_config": config.document.data, "training_config_dir": str(config.base)}


def for_local_run(config: Config) -> Parameters:
    """The few that a graph without task definitions needs. None comes from a repository."""
    return Parameters(
        **of_config(config),
        runs_on="local",
        target_tasks_method="pipeline",
        enable_always_target=False,
    )


def training_config(parameters: Mapping[str, Any]) -> Config:
    return _validated(json.dumps(parameters["training_config"]), parameters["training_config_dir"])


@functools.lru_cache(maxsize=1)
def _validated(written: str, base: str) -> Config:
    return validate(Document("training_config", json.loads(written)), Path(base))


def _defaults(repo_root: Path | None) -> dict[str, Any]:
    """For `taskgraph full` and its kin, in a clone with any remote or none."""
    try:
        config = load(os.environ.get("MTGRAPH_CONFIG", "ci"))
    except UsageError as error:  # Taskgraph would bury the message in a traceback
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    return of_config(config) | {
        "runs_on": "taskcluster",
        "base_repository": PLACEHOLDER_REPOSITORY,
        "head_repository": PLACEHOLDER_REPOSITORY,
        "project": "mtgraph",
    }


extend_parameters_schema(MtgraphParameters, defaults_fn=_defaults)
