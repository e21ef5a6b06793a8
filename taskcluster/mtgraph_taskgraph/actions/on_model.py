"""The actions on a finished model task. The model stands as it is, whatever else changes."""

import copy
from typing import Any

from taskgraph.config import GraphConfig
from taskgraph.parameters import Parameters
from taskgraph.util import taskcluster

from mtgraph.config import roles, stages
from mtgraph.config.schema import json_schema
from mtgraph.config.sections import root
from mtgraph.config.sections.rl import Rl
from mtgraph.errors import UsageError
from mtgraph_taskgraph import earlier_runs
from mtgraph_taskgraph.actions.launch import launch
from mtgraph_taskgraph.parameters import exit_on_usage_error

# An ensemble is made only for a student, and is evaluated with it.
STUDENTS_OWN = (roles.ENSEMBLE.kind, *roles.STUDENT_KINDS)
_LATER_KINDS = (roles.TUNED.kind, roles.WITH_MEMORY.kind, *STUDENTS_OWN)
_SUPERVISED_KINDS = tuple(kind for kind in roles.MODEL_KINDS if kind not in _LATER_KINDS)


def evaluate_schema(graph_config: GraphConfig) -> dict[str, Any]:
    sections = json_schema.of_section(root.Sections)["properties"]
    keys = {"test": sections["datasets"]["properties"]["test"], "decoding": sections["decoding"]}
    return json_schema.form(keys, prefilled={"test": [], "decoding": {}})


def evaluate(
    parameters: Parameters, graph_config: GraphConfig, given: dict[str, Any], group: str, task: str
) -> None:
    written = _config_of(parameters)
    written["target-stage"] = "evaluate"
    if given.get("test"):
        written["datasets"]["test"] = given["test"]
    if given.get("decoding"):
        written["decoding"] = given["decoding"]
    kind, kinds = _kind(task), _SUPERVISED_KINDS
    if kind in roles.STUDENT_KINDS:  # Its teacher stands too.
        kinds += (roles.TUNED.kind, roles.ENSEMBLE.kind, roles.STUDENT.kind)
        kinds += (roles.TUNED_STUDENT.kind,)
    elif kind == roles.WITH_MEMORY.kind:
        kinds += (roles.TUNED.kind,)
    else:
        written.pop("memory", None)
        _drop_student(written)
        if kind != roles.TUNED.kind:
            _drop_rl(written)
    _launch_on([*_models(task, kinds), task], parameters, graph_config, group, written)


def rl_finetune_schema(graph_config: GraphConfig) -> dict[str, Any]:
    keys = json_schema.of_section(Rl)["properties"]
    prefilled = {"algorithm": keys["algorithm"]["default"]}  # DPO would refuse a reward.
    return json_schema.form(keys, prefilled)


def rl_finetune(
    parameters: Parameters, graph_config: GraphConfig, given: dict[str, Any], group: str, task: str
) -> None:
    written = _config_of(parameters) | {"rl": given, "target-stage": stages.WHOLE_GRAPH}
    _launch_on(_models(task, _SUPERVISED_KINDS), parameters, graph_config, group, written)


def _config_of(parameters: Parameters) -> dict[str, Any]:
    """What it reused is in the parameters already."""
    written = copy.deepcopy(parameters["training_config"])
    return {key: value for key, value in written.items() if key not in root.REUSE_KEYS}


def _drop_rl(written: dict[str, Any]) -> None:
    """Remove the section, and what only it reads."""
    for key in ("rl", "reward-model"):
        written.pop(key, None)
    for key in ("prompts", "preferences"):
        written["datasets"].pop(key, None)


def _drop_student(written: dict[str, Any]) -> None:
    """Remove what asks for a student, in our keys or in Mozilla's, so that none is trained."""
    for key in ("student", "distillation", "export"):
        written.pop(key, None)
    if "student" in (written.get("rl") or {}).get("tunes", []):
        written["rl"]["tunes"] = ["teacher"]
    written["experiment"].pop("student-model", None)
    (written.get("marian-args") or {}).pop("training-student", None)


def _kind(task: str) -> str:
    return str(taskcluster.get_task_definition(task)["tags"]["kind"])


def _models(task: str, kinds: tuple[str, ...]) -> list[str]:
    """All of the task's group, or an ensemble's other teachers would be trained again."""
    group = taskcluster.get_task_definition(task)["taskGroupId"]
    return [
        id_
        for label, id_ in earlier_runs.tasks_of(group).items()
        if label.startswith(kinds) and "-part-" not in label
    ]


def _launch_on(
    models: list[str],
    parameters: Parameters,
    graph_config: GraphConfig,
    group: str,
    written: dict[str, Any],
) -> None:
    # The training data stays as the group had it. From the merge on, the input has its say.
    reused = {
        label: task
        for label, task in parameters["reused_tasks"].items()
        if _kind(task["origin"]) in stages.ancestors("merge")
    }
    with exit_on_usage_error():
        for model in models:
            status = taskcluster.status_task(model)
            if obstacle := earlier_runs.obstacle_to_reuse(status, graph_config):
                raise UsageError(f"the model of task {model} cannot be used: {obstacle}")
            reused |= earlier_runs.stand_in(model)
        folder = parameters["training_config_dir"]
        launch(parameters, graph_config, group, written=written, folder=folder, reused=reused)
