"""The interface through which an executor reports the progress of a run."""

from mtgraph.events import Event
from mtgraph.executors.machine import Hardware
from mtgraph.history.outcome import Outcome
from mtgraph.plan.graph import Task


class Observer:
    """Ignores everything. A subclass overrides the calls that it is interested in."""

    def announce(self, message: str) -> None:
        """Show a message about the run as a whole."""

    def queued(self, task: Task, detail: str) -> None:
        """The task is waiting in Slurm's queue, for the first time or again."""

    def started(self, task: Task, hardware: Hardware) -> None:
        """The task has started. A task that is requeued starts several times."""

    def reported(self, task: Task, event: Event) -> None:
        """The task's step has reported an event. This may be called from another thread."""

    def finished(self, outcome: Outcome) -> None:
        """The task has ended. This is called once for each task, even one that never started."""
