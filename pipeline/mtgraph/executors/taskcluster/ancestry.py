"""Builds the run record from a task's ancestors, since no one process sees a Taskcluster run."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from mtgraph.executors.taskcluster import artifacts, client
from mtgraph.store import manifest

_PARALLEL_REQUESTS = 16


def tasks_before(parents: dict[str, str], group: str) -> list[dict[str, Any]]:
    """Describe every ancestor. One that belongs to another group came from the cache."""
    found: dict[str, dict[str, Any]] = {}
    pending = set(parents.values())
    with ThreadPoolExecutor(_PARALLEL_REQUESTS) as pool:
        while pending:
            ids = sorted(pending)
            found |= zip(ids, pool.map(lambda id_: _describe(id_, group), ids), strict=True)
            pending = {parent for id_ in ids for parent in found[id_].pop("parents")} - found.keys()
    return sorted(
        {task["label"]: task for task in found.values() if task}.values(), key=lambda t: t["label"]
    )


def _describe(task_id: str, group: str) -> dict[str, Any]:
    try:
        with client.calling(f"read task {task_id}"):
            task = client.service("Queue").task(task_id)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / manifest.FILE_NAME
            artifacts.download(task_id, f"public/build/{manifest.FILE_NAME}", path)
            seconds = json.loads(path.read_bytes())["seconds"]
    except client.NotFoundError:  # a cached task can outlive its own parents
        return {"parents": []}
    spec = task["extra"]["mtgraph"]
    return {
        "label": task["tags"]["label"],
        "kind": task["tags"]["kind"],
        "digest": spec["digest"],
        "state": "done" if task["taskGroupId"] == group else "cached",
        "seconds": seconds,
        "dependencies": sorted(spec["parents"]),
        "parents": list(spec["parents"].values()),
    }
