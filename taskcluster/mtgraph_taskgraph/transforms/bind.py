"""Binds a task to the step that its kind names: settings, inputs and code.

The result is the `step` attribute, a `mtgraph.plan.spec.Step`, which is all that a runner needs.
"""

import functools
import posixpath
from importlib import import_module
from pathlib import Path

import msgspec
import taskgraph
import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph import checksums, digest
from mtgraph.config import toolchains
from mtgraph.plan import spec
from mtgraph_taskgraph.parameters import in_repository
from mtgraph_taskgraph.transforms.base import Description, Descriptions, image_of, validated

_SCHEMA = {
    vol.Required("name"): str,
    vol.Required("description"): str,
    vol.Required("settings"): dict,
    # Outputs of other tasks. A mapping renames them: {name here: name there}.
    vol.Required("inputs"): [
        {vol.Required("task"): str, vol.Required("files"): vol.Any(list, dict), "into": str}
    ],
    # The user's own files, by their names in the input folder.
    "files": {str: str},
    # Modules from the registry, by the role that the step knows them in.
    "uses": {str: str},
    "toolchains": vol.All([str], vol.Length(max=1)),
    "shared": bool,
    "acts-outside": bool,
    "online": bool,
    "reads-run-record": bool,
    "resources": dict,
    vol.Required("worker"): dict,
    "task-from": str,
}


def bind(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    step_name = config.config["step"]
    settings_type = import_module(spec.settings_module(step_name)).Settings
    is_local = config.params["runs_on"] == "local"
    code_of = functools.cache(digest.code_of)
    for task in tasks:
        uses = task.pop("uses", {})
        code = code_of(tuple(spec.entry_points(step_name, uses)))
        resources = msgspec.convert(task.pop("resources", {}), spec.Resources)
        image = image_of(task["worker"], resources.gpus)
        inputs, files = _inputs(task.pop("inputs")), dict(task.pop("files", {}))
        for name in task.pop("toolchains", []):
            files[f"toolchains/{name}/driver.py"] = str(toolchains.file_of(name, "driver.py"))
            for built in toolchains.with_needs([name]):
                output = spec.Input(f"toolchain-{built}", "toolchain")
                inputs[f"toolchains/{name}/built/{built}"] = output
        step = spec.Step(
            kind=config.kind,
            name=step_name,
            # The round trip gives the canonical form: 1 and 1.0 are the same rate.
            settings=msgspec.to_builtins(msgspec.convert(task.pop("settings"), settings_type)),
            uses=uses,
            inputs=inputs,
            files={name: _file(Path(p), is_local) for name, p in files.items()},
            reads_run_record=task.pop("reads-run-record", False),
            shared=task.pop("shared", False),
            acts_outside=task.pop("acts-outside", False),
            online=task.pop("online", False),
            resumes=task["worker"].get("resumes", False),
            resources=resources,
            code=code.digest,
            environment=code.environment() if is_local else _image_digest(config, image),
        )
        task["label"] = f"{config.kind}-{task['name']}"
        task["attributes"] = {"step": msgspec.to_builtins(step), "own-digest": step.own_digest}
        yield task


def _inputs(declared: list[Description]) -> dict[str, spec.Input]:
    inputs = {}
    for group in declared:
        files = group["files"]
        names = files if isinstance(files, dict) else {name: name for name in files}
        for here, there in names.items():
            inputs[posixpath.join(group.get("into", ""), here)] = spec.Input(group["task"], there)
    return inputs


def _file(path: Path, is_local: bool) -> spec.LocalFile:
    where = path if is_local else in_repository(path) or path  # a worker has its own clone
    return spec.LocalFile(str(where), checksums.of_input(path))


def _image_digest(config: TransformConfig, image: str) -> dict[str, str]:
    """Taskgraph adds the image as a parent too late for it to count, so it counts here."""
    if taskgraph.fast:  # images are not hashed then
        return {"image": image}
    attributes = config.kind_dependencies_tasks[f"docker-image-{image}"].attributes
    return {"image": attributes["cached_task"]["digest"]}


transforms = validated(bind, _SCHEMA, extra=False)
