"""Describes the public interface of the mtgraph that is installed, as plain JSON.

`make_samples.py` stores these descriptions for a release. The tests make them again with today's
code, and `lost` lists what they no longer have.
"""

import inspect
import json
import re
from collections import defaultdict
from enum import Enum, EnumType

import typer

from releases.driving import interrupt_training
from support.cluster.deployment import Deployment

_NOT_PUBLIC = ("job", "task")
# Values of any type, and mappings whose keys depend on the data.
_FREE_FORM = ("before", "after", "values")
_CORPUS = ["corpus.en.zst", "corpus.de.zst", "stats.json"]
_MODEL = ["model/model.safetensors", "model/model.json", "model/vocab.spm", "stats.json"]
_SCORED = ["hypotheses.txt", "metrics.json"]
# From docs/commands.md, for the kinds that `driving.run_afresh` runs. Other files are internal.
_ARTIFACTS = {
    "dataset": _CORPUS,
    "clean": _CORPUS,
    "bicleaner-model": ["scorer"],
    "bicleaner-score": ["scores.zst"],
    "bicleaner": _CORPUS,
    "merge": [*_CORPUS, "devtest.en.zst", "devtest.de.zst", "test-0.en.zst", "test-0.de.zst"],
    "vocab": ["vocab.spm"],
    "prompts": ["corpus.en.zst", "corpus.de.zst"],
    "metric-model": ["judge", "stats.json"],
    "reward-model": ["ranker", "stats.json"],
    "pretrained": _MODEL,
    "train-teacher": _MODEL,
    "rl-finetune": _MODEL,
    "export": ["ctranslate2", "huggingface", "marian"],
    "decode": ["hypotheses.txt"],
    "evaluate": _SCORED,
    "lookup": [f"systems/{system}/{name}" for system in ("copy", "nearest") for name in _SCORED],
    "gate": ["gate.json"],
    "report": ["report.html", "summary.md", "model-card.md"],
    "publish": ["published.json"],
}


def lost(before, now, path=""):
    """Lists what a description has lost. Mappings and lists may grow, and bounds may widen.

    The exception is a list under `required`, which may only shrink.
    """
    if path.endswith("/required"):
        return [f"{path} has gained {item}" for item in now if item not in before]
    if isinstance(before, dict) and isinstance(now, dict):
        found = []
        for key, value in before.items():
            if key in ("minimum", "maximum") and key not in now:
                continue
            if key in now:
                found += lost(value, now[key], f"{path}/{key}")
            else:
                found.append(f"{path}/{key} is gone")
        return found
    if isinstance(before, list) and isinstance(now, list):
        return [f"{path} has lost {item}" for item in before if item not in now]
    is_wider = (path.endswith("/minimum") and now < before) or (
        path.endswith("/maximum") and now > before
    )
    return [] if before == now or is_wider else [f"{path} was {before} and is {now}"]


def commands():
    from mtgraph.cli.main import app  # The help pages do not state every default.

    def walk(name, command):
        yield name, _parameters(command)
        for word, subcommand in getattr(command, "commands", {}).items():
            if word not in _NOT_PUBLIC:
                yield from walk(f"{name} {word}", subcommand)

    return dict(walk("mtgraph", typer.main.get_command(app)))


def _parameters(command):
    described = {"required": []}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for parameter in command.params:
        is_argument = parameter in arguments
        names = [f"argument {arguments.index(parameter) + 1}"] if is_argument else parameter.opts
        default = parameter.default
        about = {"default": default.value if isinstance(default, Enum) else default}
        about = {} if parameter.required else json.loads(json.dumps(about, default=str))
        about["takes-a-value"] = not getattr(parameter, "is_flag", False)
        if parameter.multiple or parameter.nargs == -1:
            about["repeats"] = True
        if isinstance(annotation := parameter.type_descriptor.annotation, EnumType):
            about["choices"] = [choice.value for choice in annotation]
        for bound, attribute in (("minimum", "min"), ("maximum", "max")):
            if (value := getattr(parameter, attribute, None)) is not None:
                about[bound] = value
        described |= dict.fromkeys(names, about)
        if parameter.required:
            described["required"].append(names[0])
    return described


def api():
    from mtgraph import api

    described = {}
    for name in api.__all__:
        member = getattr(api, name)
        if inspect.isclass(member):
            described[name] = {"bases": [base.__name__ for base in member.__mro__[1:]]}
            continue
        described[name] = {"required": []}
        for position, parameter in enumerate(inspect.signature(member).parameters.values()):
            about = {} if parameter.kind == parameter.KEYWORD_ONLY else {"position": position}
            if parameter.default is parameter.empty:
                described[name]["required"].append(parameter.name)
            else:
                about["default"] = repr(parameter.default)
            described[name][parameter.name] = about
    return described


def of_taskcluster(folder):
    """Describes a push to main. The form of its `train` action is the schema of the config."""
    folder.mkdir(exist_ok=True)
    deployment = Deployment(folder)
    try:
        decision = deployment.push()
        assert deployment.services.states[decision] == "completed", deployment.logs[decision]
        actions = deployment.actions(decision)
        tasks = list(deployment.services.tasks.values())
    finally:
        deployment.services.close()
    routes = {_general(route) for task in tasks for route in task["routes"] if "index." in route}
    offered = defaultdict(lambda: {"offered-on": [], "input": []})
    for action in actions:
        offered[action["name"]]["offered-on"] += action["context"] or ["the push"]
        keys = action.get("schema", {}).get("properties", {})
        # One of Taskgraph's own schemas has this keyword among its keys, by mistake.
        offered[action["name"]]["input"] += [key for key in keys if key != "additionalProperties"]
    [train] = [action for action in actions if action["name"] == "train"]
    return {
        "config-keys": dict(_keys(train["schema"])),
        "index-routes": sorted(routes),
        "actions": dict(offered),
    }


def _general(route):
    route = re.sub(r"\b[0-9a-f]{40,}\b", "HASH", route)
    return re.sub(r"pushdate\.[\d.]*\d", "pushdate.DATE", route)


def _keys(schema, path=""):
    """Yields each dotted key of a JSON Schema, with its default, bounds and choices."""
    for alternative in schema.get("anyOf", []):
        yield from _keys(alternative, path)
    if "items" in schema:
        yield from _keys(schema["items"], f"{path}[]")
    if isinstance(schema.get("additionalProperties"), dict):
        yield from _keys(schema["additionalProperties"], f"{path}.*")
    for name, member in schema.get("properties", {}).items():
        key = f"{path}.{name}".lstrip(".")
        about = {bound: member[bound] for bound in ("minimum", "maximum") if bound in member}
        if member.get("default") not in (None, {}, []):
            about["default"] = json.dumps(member["default"], sort_keys=True)
        if choices := member.get("items", member).get("enum"):
            about["choices"] = choices
        yield key, about
        yield from _keys(member, key)


def planned_kinds(project, config):
    project.mtgraph("check", config)
    return sorted({task["kind"] for task in project.json("plan", config)["tasks"]})


def documents(project):
    """Describes what each command prints with `--json`, in a stored project."""
    reusing = ["run.yml", "--reuse=latest"]
    printed = {
        "plan": project.json("plan", *reusing),
        "why": project.json("why", *reusing, "--set=teacher.epochs=1"),
        "runs": project.json("runs"),
        "compare": project.json("compare", "previous", "latest"),
        "score": project.json(
            "score", "--trg=de", "--hyp=test.de", "--ref=test.de", "--source=test.en"
        ),
        "cache ls": project.json("cache", "ls"),
        "cache gc": project.json("cache", "gc", "--max-size=0", "--dry-run"),
        "run": project.json("run", *reusing, "--target=merge"),
    }
    _damage_an_entry(project)
    printed["cache verify"] = project.json("cache", "verify", status=1)
    return {command: _shape(document) for command, document in printed.items()}


def exit_statuses(project):
    def status(*arguments):
        process = project.start(*arguments)
        assert "Traceback" not in process.communicate()[1]
        return process.returncode

    (project.folder / "uneven.en").write_text("One.\nTwo.\nThree.\n")
    (project.folder / "uneven.de").write_text("Eins.\n")
    uneven = ["--set=datasets.train=['file_uneven.[LANG]']", "--target=dataset"]
    strict = ["--set=gate.floors.chrf=101", "--target=gate"]
    statuses = {
        "a valid config": status("check", "run.yml"),
        "an unknown key": status("check", "run.yml", "--set=no-such-key=1"),
        "an unknown flag": status("plan", "run.yml", "--no-such-flag"),
        "a worse file": status("compare", "test.de", "test.en", "--trg=de", "--ref=test.de"),
        "a failed gate": status("run", "run.yml", "--reuse=latest", *strict),
        "a failed task": status("run", "run.yml", "--reuse=latest", *uneven),
        "Ctrl-C": interrupt_training(project, "--reuse=latest", once="running/*"),
    }
    _damage_an_entry(project)
    return statuses | {"a damaged file": status("cache", "verify")}


def artifacts(tasks):
    """Describes the public files of each kind of a run, with the keys of those that are JSON."""
    described = {}
    for kind, names in _ARTIFACTS.items():
        folders = tasks.outputs(kind)
        present = [name for name in names if folders and all((f / name).exists() for f in folders)]
        described[kind] = {name: {} for name in present}
        for name in present:
            if name.endswith(("metrics.json", "gate.json", "published.json")):
                described[kind][name] = _shape(json.loads((folders[0] / name).read_text()))
    events = defaultdict(list)
    for path in (path for task in tasks for path in tasks.output_of(task).glob("events.jsonl")):
        for event in map(json.loads, path.read_text().splitlines()):
            events[event["event"]].append(event)
    shapes = {name: _shape(events[name]) for name in ("progress", "metrics", "note")}
    return described | {"events.jsonl": shapes}


def _damage_an_entry(project):
    for path in project.folder.glob(".mtgraph/store/vocab/*/output/vocab.spm"):
        path.write_bytes(b"damaged")


def _shape(document):
    """Gives the type of each path in a document, apart from null. No type means any."""
    types = defaultdict(set)

    def visit(value, path):
        name = {dict: "object", list: "array", str: "string", bool: "boolean"}.get(type(value))
        types[path] |= set() if value is None else {name or "number"}
        if isinstance(value, list):
            for item in value:
                visit(item, f"{path}[]")
        elif isinstance(value, dict):
            for key, member in value.items():
                if key in _FREE_FORM:
                    types[f"{path}.{key}"] = set()
                else:
                    visit(member, f"{path}.{key}")

    visit(document, "$")
    return {
        path: {"type": " or ".join(sorted(names))} if names else {}
        for path, names in sorted(types.items())
    }
