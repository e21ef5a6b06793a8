"""Chooses the pool and the image for a step, and has the worker run `mtgraph task`.

The step travels in the task's `extra`, as data. Taskgraph's `fetches` would put every input
into one environment variable, which a few hundred datasets overflow.
"""

import json

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph.config.validated import Config
from mtgraph.errors import TransientError
from mtgraph_taskgraph.parameters import is_untrusted, training_config
from mtgraph_taskgraph.transforms.base import (
    Description,
    Descriptions,
    image_of,
    parents_of,
    validated,
)

_HOME = "/builds/worker"
_ARTIFACTS = "public/build"
_GIT_FAILED = 128
_SCHEMA = {
    vol.Required("worker"): vol.Schema(
        {
            vol.Required("hours"): vol.Range(1, 23),  # workers stop any task after a day
            "class": vol.In(["spot", "standard"]),
            "image": vol.Any(str, None),
            "resumes": bool,  # from checkpoints, in a later run or task
            "check-text": str,  # the output that becomes the text of the GitHub check
        }
    )
}


def choose_worker(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    training = training_config(config.params)
    allowed = 0 if is_untrusted(config.params) else training.values["resources"].get("gpus", 1)
    for task in tasks:
        wanted, step = task["worker"], task["attributes"]["step"]
        gpus = {"none": 0, "one": min(1, allowed), "all": allowed}[step["resources"]["gpus"]]
        order = {
            # As text, so that Taskgraph cannot take any of the user's for a reference.
            "step": json.dumps(step),
            "parents": {label: {"task-reference": f"<{label}>"} for label in parents_of(task)},
            "digest": task["attributes"]["digest"],
            "experiment": training.name,
            "cores": training.values["resources"].get("cores"),
            "gpus": gpus,
        }
        task["extra"] = {"mtgraph": order}
        task["attributes"]["resumes"] = wanted.get("resumes", False)
        if text := wanted.get("check-text"):
            task["extra"]["github"] = {
                "customCheckRun": {"textArtifactName": f"{_ARTIFACTS}/{text}"}
            }
        task["worker-type"] = f"{'gpu' if gpus else 'cpu'}-{_class(training, config.kind, wanted)}"
        task["worker"] = {
            "docker-image": {"in-tree": image_of(wanted, step["resources"]["gpus"])},
            "max-run-time": wanted["hours"] * 3600,
            "env": {"PYTHONPATH": f"{_HOME}/checkouts/vcs/pipeline"},
            "artifacts": [{"type": "directory", "name": _ARTIFACTS, "path": f"{_HOME}/artifacts"}],
            # The queue itself retries a task whose worker was pre-empted.
            "retry-exit-status": [TransientError.exit_status, _GIT_FAILED],
        }
        if wanted.get("resumes") and not is_untrusted(config.params):
            _track(task, training.values["tracking"], config)
        command = ["python3", "-P", "-m", "mtgraph", "task", f"--outputs={_HOME}/artifacts"]
        task["run"] = {"using": "run-task", "cwd": "{checkout}", "command": command}
        yield task


def _track(task: Description, tracking: dict[str, str], config: TransformConfig) -> None:
    order = task["extra"]["mtgraph"]
    order["tracking"] = tracking
    if "wandb" in tracking:
        secret = (
            f"project/{config.graph_config['trust-domain']}/level-{config.params['level']}/wandb"
        )
        order["secrets"] = [secret]
        task["scopes"] = [f"secrets:get:{secret}"]
        task["worker"]["taskcluster-proxy"] = True


def _class(training: Config, kind: str, wanted: Description) -> str:
    classes = training.values["taskcluster"]["worker-classes"]
    chosen: str = classes.get(kind) or classes.get("default") or wanted.get("class", "spot")
    return chosen.removeprefix("gcp-")


transforms = validated(choose_worker, _SCHEMA)
