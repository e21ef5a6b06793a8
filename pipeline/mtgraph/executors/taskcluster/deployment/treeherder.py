"""The entries for the files in Treeherder's `treeherder/model/fixtures/`."""

from typing import Any

from mtgraph.executors.taskcluster.deployment.repository import Repository

# Django overwrites the row that has an entry's key. Treeherder's own keys are all under 200.
_FIRST_KEY = 1000
_GROUP_OTHER = 7


def describe(repository: Repository, root_url: str | None) -> dict[str, list[Any]]:
    """Return the entries by file. Pushes and pull requests are two repositories there."""
    fields = {
        "dvcs_type": "git",
        # Treeherder looks an event up by its address with every ".git" taken out.
        "url": repository.url.replace(".git", ""),
        "active_status": "active",
        "codebase": repository.project,
        "repository_group": _GROUP_OTHER,
        "tc_root_url": root_url.rstrip("/") if root_url else None,
    }
    pushes = {"name": repository.project, **fields}
    pull_requests = {"name": f"{repository.project}-pr", **fields, "accepts_pull_requests": True}
    return {
        "repository.json": [
            {"pk": _FIRST_KEY, "model": "model.repository", "fields": pushes},
            {"pk": _FIRST_KEY + 1, "model": "model.repository", "fields": pull_requests},
        ],
        "repository_branch.json": [
            {
                "pk": _FIRST_KEY,
                "model": "model.repositorybranch",
                "fields": {"repository": _FIRST_KEY, "branch": "*"},
            }
        ],
    }
