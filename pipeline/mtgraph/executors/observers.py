"""Whoever follows a run: the display, the trackers, or a job that tells a distant runner."""

from mtgraph.events import Event
from mtgraph.executors.machine import Hardware
from mtgraph.history.outcome import Outcome
from mtgraph.plan.graph import Task


class Observer:
    """This one takes no notice of anything."""

    def announce(self, message: str) -> None:
        """Of the run as a whole."""

    def queued(self, task: Task, detail: str) -> None:
        """Another scheduler holds the task, for the first time or again."""

    def started(self, task: Task, hardware: Hardware) -> None:
        """It may start several times."""

    def reported(self, task: Task, event: Event) -> None:
        """May be called from the task's own thread."""

    def finished(self, outcome: Outcome) -> None:
        """Once for each task, whether it started or not."""
