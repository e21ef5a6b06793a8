"""Says where the results are when a training has nothing left to run."""

import logging

from taskgraph.config import GraphConfig
from taskgraph.decision import ARTIFACTS_DIR
from taskgraph.parameters import Parameters
from taskgraph.taskgraph import TaskGraph
from taskgraph.util import taskcluster

from mtgraph.config import stages
from mtgraph_taskgraph.parameters import training_config

logger = logging.getLogger(__name__)


def announce(
    graph: TaskGraph, ids: dict[str, str], parameters: Parameters, graph_config: GraphConfig
) -> tuple[TaskGraph, dict[str, str]]:
    """Lists the cached tasks in the action's log and in its artifact `cached-results.md`.

    It is a morph that changes nothing, because only morphs are given the tasks' ids by label.
    """
    if not graph.tasks and parameters["target_tasks_method"] == "pipeline":
        text = _describe(ids, training_config(parameters).values["target-stage"])
        logger.info(text)
        ARTIFACTS_DIR.mkdir(exist_ok=True)
        (ARTIFACTS_DIR / "cached-results.md").write_text(text, encoding="utf-8")
    return graph, ids


def _describe(ids: dict[str, str], target_stage: str) -> str:
    """The tasks that were asked for come first."""
    wanted = "report" if target_stage == stages.WHOLE_GRAPH else target_stage
    labels = sorted(ids, key=lambda label: (not label.startswith(f"{wanted}-"), label))
    root = taskcluster.get_root_url(block_proxy=True)
    links = "".join(f"- {label}: {root}/tasks/{ids[label]}\n" for label in labels)
    return f"Nothing had to run. The results are the artifacts of these earlier tasks:\n\n{links}"
