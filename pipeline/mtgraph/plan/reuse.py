"""The rule for which earlier task may stand in for one of today's, locally and on Taskcluster.

A task that the user asks to keep stands in despite other code and other settings, but never if it
was made from other data. Each function returns what forbids that, or None.
"""

from collections.abc import Collection, Mapping
from typing import Any

from mtgraph.config.stages import TOOL_KINDS
from mtgraph.plan.spec import Step
from mtgraph.text import languages

# The settings that say which bytes a task downloads.
_DOWNLOAD_SETTINGS = ("address", "revision", "sha256", "urls")


def other_sets(
    earlier: Mapping[str, Any], today: Mapping[str, Any], kinds: Collection[str]
) -> str | None:
    """Compare two configs, for keeping tasks of these kinds."""

    def pair(config: Mapping[str, Any]) -> list[str | None]:
        return [languages.canonical(config["experiment"][side]) for side in ("src", "trg")]

    def names(config: Mapping[str, Any], role: str) -> list[str]:
        return [e if isinstance(e, str) else e["name"] for e in config["datasets"].get(role) or []]

    if pair(earlier) != pair(today):
        return "another language pair"
    # An earlier merge would put its own sets under the names of today's.
    for role in ("train", "devtest", "test") if "merge" in kinds else ():
        if names(earlier, role) != names(today, role):
            return f"another datasets.{role}"
    return None


def other_data(settings: Mapping[str, Any], files: Mapping[str, str], today: Step) -> str | None:
    """Compare an earlier task's settings and the checksums of its files with today's step."""
    if len(files) == len(today.files) == 1:  # What a step calls its only file does not matter.
        files = dict(zip(today.files, files.values(), strict=True))
    for name in sorted(files.keys() | today.files.keys()):
        if is_toolchain_file(today.kind, name):
            continue
        if name not in today.files:
            return f"the file {name} is no longer read"
        if files.get(name) != today.files[name].sha256:
            return f"the file {today.files[name].path} {'changed' if name in files else 'is new'}"
    for key in _DOWNLOAD_SETTINGS if today.kind not in TOOL_KINDS else ():
        if key in settings and today.settings.get(key) and today.settings[key] != settings[key]:
            return f"its {key} changed"
    return None


def is_toolchain_file(kind: str, name: str) -> bool:
    """Recipes and drivers reach a task as files, but they are mtgraph's code and not data."""
    return kind in TOOL_KINDS or name.startswith("toolchains/")
