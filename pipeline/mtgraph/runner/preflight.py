"""What must be there before a run starts, so that it does not fail for that after hours."""

from mtgraph.config import toolchains
from mtgraph.errors import UsageError
from mtgraph.runner.outcome import Outcome
from mtgraph.tools import prerequisites


def check(planned: list[Outcome]) -> None:
    pending = [outcome.task for outcome in planned if outcome.state == "pending"]
    to_build = {task.step.settings["name"] for task in pending if task.kind == "toolchain"}
    prerequisites.check(
        name for name in toolchains.with_needs(sorted(to_build)) if name in to_build
    )
    for task in pending:
        if absent := [
            name for name, version in task.step.environment.items() if version == "absent"
        ]:
            packages = " ".join(name.replace("_", "-") for name in absent)
            raise UsageError(f"{task.label} needs more libraries: `pip install {packages}`")
