"""Puts a running task's events into words: how far it is, how fast, and how well it learns."""

import time
from collections import defaultdict, deque

from mtgraph.cli.tables import duration
from mtgraph.events import Event

_EVENTS_FOR_SPEED = 40  # Progress is reported at most twice a second.
# The metrics that are shown, each with its title and its number of decimals.
_OF_TRAINING = {"loss": ("loss", 3), "reward": ("reward", 3)}
_OF_VALIDATION = {
    "validation_cross_entropy": ("cross-entropy", 3),
    "validation_reward": ("reward", 3),
    "validation_chrf": ("chrF", 1),
    "validation_bleu": ("BLEU", 1),
}


class Progress:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self._activity = "starting"
        # By activity, since training gives way to validation and then goes on.
        self._first: dict[str, Event] = {}
        self._recent: dict[str, deque[Event]] = defaultdict(lambda: deque(maxlen=_EVENTS_FOR_SPEED))
        self._metrics: dict[str, float] = {}

    def update(self, event: Event) -> None:
        if event["event"] == "metrics":
            self._metrics |= event["values"]
        elif event["event"] == "progress":
            self._first.setdefault(event["activity"], event)
            self._recent[event["activity"]].append(event)
            self._activity = event["activity"]

    @property
    def has_validated(self) -> bool:
        return not self._metrics.keys().isdisjoint(_OF_VALIDATION)

    @property
    def fraction(self) -> float | None:
        last = self._last
        return last["done"] / last["total"] if last and last["total"] else None

    def activity(self) -> str:
        """Say what the task is doing, and how long that will take."""
        if not (last := self._last):
            return self._activity
        if self.fraction is None:
            return f"{self._activity} {last['done']:,}".removesuffix(" 0")
        text, first = f"{self._activity} {self.fraction:.0%}", self._first[self._activity]
        if first["done"] < last["done"] < last["total"]:
            pace = (last["time"] - first["time"]) / (last["done"] - first["done"])
            text += f", {duration(pace * (last['total'] - last['done']))} left"
        return text

    def measurements(self) -> str:
        """Give the latest loss, validation scores and speed, as far as the task reports them."""
        training, validation = self._shown(_OF_TRAINING), self._shown(_OF_VALIDATION)
        parts = [training, validation and f"validation {validation}", *self._speeds()]
        return ", ".join(filter(None, parts))

    @property
    def _last(self) -> Event | None:
        recent = self._recent.get(self._activity)
        return recent[-1] if recent else None

    def _shown(self, metrics: dict[str, tuple[str, int]]) -> str:
        return ", ".join(
            f"{title} {self._metrics[name]:.{decimals}f}"
            for name, (title, decimals) in metrics.items()
            if name in self._metrics
        )

    def _speeds(self) -> list[str]:
        speeds = []
        for recent in list(self._recent.values()):  # Another thread may be adding to it.
            if not recent or (seconds := recent[-1]["time"] - recent[0]["time"]) <= 0:
                continue
            for unit, count in recent[-1].get("counts", {}).items():
                speed = (count - recent[0]["counts"][unit]) / seconds
                speeds.append(f"{speed:,.0f} {unit}/s" if speed >= 100 else f"{speed:.3g} {unit}/s")
        return speeds
