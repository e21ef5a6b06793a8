"""How many pairs a filtering step kept, and how many it dropped for each reason."""

from dataclasses import dataclass

LOSSES = "losses.json"  # unlike stats.json, the same for two thresholds that drop the same pairs
_HEAVY_LOSS = 0.3


@dataclass(frozen=True)
class FilterCounts:
    kept: int
    dropped: dict[str, int]  # by reason

    @property
    def read(self) -> int:
        return self.kept + sum(self.dropped.values())

    @property
    def is_heavy_loss(self) -> bool:
        return self.read - self.kept > _HEAVY_LOSS * self.read

    def describe(self, units: str = "pairs") -> str:
        lost = self.read - self.kept
        text = f"dropped {lost:,} of {self.read:,} {units} ({lost / self.read:.0%})"
        worst = max(self.dropped, key=lambda reason: self.dropped[reason])
        return f"{text}, {self.dropped[worst]:,} as {worst}"

    def losses(self) -> dict[str, int]:
        return {reason: pairs for reason, pairs in self.dropped.items() if pairs}

    def stats(self) -> dict[str, object]:
        return {"read": self.read, "kept": self.kept, "dropped": self.dropped}
