"""Binds a task to the step that its kind is named after: settings, inputs and code.

The result is the `step` attribute, a `mtgraph.config.spec.Step`, which is all that a runner needs.
"""

import posixpath
from importlib import import_module
from pathlib import Path

import msgspec
import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph import digest
from mtgraph.config import checksums, spec
from mtgraph_taskgraph.transforms.base import Description, Descriptions, validated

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
    "reads-run-record": bool,
    "resources": dict,
    "task-from": str,
}


def bind(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    settings_type = import_module(spec.settings_module(config.kind)).Settings
    code_by_entry_points: dict[tuple[str, ...], tuple[str, dict[str, str]]] = {}
    for task in tasks:
        uses = task.pop("uses", {})
        entry_points = tuple(spec.entry_points(config.kind, uses))
        if entry_points not in code_by_entry_points:
            code = digest.code_of(entry_points)
            code_by_entry_points[entry_points] = code.digest, code.environment()
        code_digest, environment = code_by_entry_points[entry_points]

        step = spec.Step(
            name=config.kind,
            # The round trip gives the canonical form: 1 and 1.0 are the same rate.
            settings=msgspec.to_builtins(msgspec.convert(task.pop("settings"), settings_type)),
            uses=uses,
            inputs=_inputs(task.pop("inputs")),
            files={
                name: spec.LocalFile(path, checksums.of_local_file(Path(path)))
                for name, path in task.pop("files", {}).items()
            },
            reads_run_record=task.pop("reads-run-record", False),
            resources=msgspec.convert(task.pop("resources", {}), spec.Resources),
            code=code_digest,
            environment=environment,
        )
        task["label"] = f"{config.kind}-{task.pop('name')}"
        task["dependencies"] = {input_.task: input_.task for input_ in step.inputs.values()}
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


transforms = validated(bind, _SCHEMA, extra=False)
