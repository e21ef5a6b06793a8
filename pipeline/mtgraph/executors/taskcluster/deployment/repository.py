"""Reads what a deployment depends on: the repository's address, and two of its files."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from mtgraph.errors import UsageError
from mtgraph.shipped import shipped

_URL = re.compile(
    r"(?:https://github\.com/|git@github\.com:)([A-Za-z0-9_-]+)/([A-Za-z0-9_.-]+?)(?:\.git)?/?"
)
# The queue's names have at most 38 characters, and the longest one adds "-untrusted".
_TRUST_DOMAIN = re.compile(r"[A-Za-z0-9_-]{1,28}")
_LONGEST_PROJECT = 47
_TEMPLATE = ".taskcluster.yml"
_GRAPH_CONFIG = "taskcluster/config.yml"


@dataclass(frozen=True)
class Repository:
    """A repository on GitHub that holds mtgraph, as one checkout of it stands."""

    organization: str
    name: str
    trust_domain: str
    taskcluster_yml: Path
    hash: str  # of that file, as Taskgraph puts it in the names of the hooks
    task_template: dict[str, Any]  # that file's one task, in JSON-e
    graph_config: dict[str, Any]

    @property
    def url(self) -> str:
        return f"https://github.com/{self.organization}/{self.name}"

    @property
    def project(self) -> str:
        return project_name(self.name)


def project_name(repository_name: str) -> str:
    """Return the name that routes and Treeherder use. .taskcluster.yml derives the same."""
    return repository_name.replace(".", "-")[:_LONGEST_PROJECT]


def read_repository(url: str, checkout: Path | None) -> Repository:
    if not (address := _URL.fullmatch(url)):
        raise UsageError(f"--repository: expected https://github.com/ORG/NAME, not {url!r}")
    checkout = (checkout or _find_checkout()).resolve()
    template_path, config_path = checkout / _TEMPLATE, checkout / _GRAPH_CONFIG
    template, graph_config = _read_yaml(template_path), _read_yaml(config_path)
    match template, graph_config:
        case (
            {"tasks": [{"$let": {"trustDomain": of_template}} as task]},
            {"trust-domain": domain, "taskgraph": {"repositories": {"mtgraph": _}}},
        ):
            pass
        case _:
            raise UsageError(
                f"the {_TEMPLATE} and {_GRAPH_CONFIG} in {checkout} are not mtgraph's; "
                "name a clone of mtgraph with --checkout"
            )
    if of_template != domain:
        raise UsageError(
            f"the trust domain is {of_template!r} in {template_path} but {domain!r} in "
            f"{config_path}; make them the same"
        )
    if not isinstance(domain, str) or not _TRUST_DOMAIN.fullmatch(domain):
        raise UsageError(
            f"{config_path}: trust-domain: expected at most 28 letters, digits, "
            f"hyphens and underscores, not {domain!r}"
        )
    return Repository(
        organization=address[1],
        name=address[2],
        trust_domain=domain,
        taskcluster_yml=template_path,
        hash=hashlib.sha256(template_path.read_bytes()).hexdigest()[:10],
        task_template=task,
        graph_config=graph_config,
    )


def _find_checkout() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents, shipped("taskcluster").parent):
        if (folder / _TEMPLATE).is_file():
            return folder
    raise UsageError(
        f"the hooks are made from your repository's own {_TEMPLATE}; "
        "run this in a clone of the repository, or name one with --checkout"
    )


def _read_yaml(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            return yaml.safe_load(file)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; --checkout takes a clone of mtgraph") from None
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not valid YAML: {error}") from None
