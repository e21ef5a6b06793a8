"""Runs a config's tasks in this process, which saves starting Python for each."""

from importlib import import_module

import msgspec

from mtgraph.events import EventReader, Events
from mtgraph.plan import spec
from mtgraph.plan.graph import target_tasks
from mtgraph.plan.load import load
from mtgraph.steps.job import Job


def planned(project, *assignments):
    config = load(str(project.folder / "run.yml"), assignments)
    return {task.label: task for task in target_tasks(config)}


def run_task(task, root, threads=1):
    """Its parents' outputs must be in `root`, by their labels. Returns its own output folder."""
    step, folder = task.step, root / task.label
    links = {name: root / i.task / "output" / i.path for name, i in step.inputs.items()}
    for name in ("inputs", "output", "checkpoint", "scratch"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for name, target in (links | {name: file.path for name, file in step.files.items()}).items():
        (link := folder / "inputs" / name).parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(target)
    settings = msgspec.convert(
        step.settings, import_module(spec.settings_module(step.name)).Settings
    )
    folders = (folder / name for name in ("inputs", "output", "checkpoint", "scratch"))
    job = Job(*folders, threads, 0, step.uses, Events(folder / "events"))
    import_module(spec.step_module(step.name)).run(settings, job)
    return job.outputs


def run_until(project, kind, root, *assignments):
    tasks = planned(project, f"target-stage={kind}", *assignments)
    return {label: run_task(task, root) for label, task in tasks.items()}


def messages(root, label):
    events = EventReader(root / label / "events").read_new()
    return [event["message"] for event in events if "message" in event]
