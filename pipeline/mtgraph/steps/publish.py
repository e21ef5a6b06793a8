"""Copies a model that passed the gate, with all that vouches for it, to where others get it."""

import json

import yaml

from mtgraph.config.settings.gate import VERDICT
from mtgraph.config.settings.publish import Settings
from mtgraph.errors import MtgraphError
from mtgraph.steps.job import RUN_RECORD, Job
from mtgraph.tools import releases


def run(settings: Settings, job: Job) -> None:
    if not job.read_json(f"release/{VERDICT}")["passed"]:
        raise MtgraphError("the model failed the gate, so it is not published")
    record, release = job.read_json(RUN_RECORD), job.inputs / "release"
    graph = [
        {key: task[key] for key in ("label", "kind", "digest", "dependencies")}
        for task in record["tasks"]
    ]
    (job.scratch / "config.yml").write_text(yaml.safe_dump(record["config"], sort_keys=False))
    (job.scratch / "graph.json").write_text(json.dumps({"tasks": graph}, indent=2) + "\n")

    files = releases.files_under(release) | releases.files_under(job.scratch)
    version = releases.publish(settings.location, settings.version, files, job.events)
    job.events.note(f"published {settings.location}@{version}")
    job.write_json("published.json", {"location": settings.location, "version": version})
