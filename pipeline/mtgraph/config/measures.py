"""What can be measured of a system's translations, and so be gated."""

from typing import Literal, NamedTuple


class Measure(NamedTuple):
    title: str
    better: Literal["higher", "lower", "nearer 1"]
    digits: int = 1

    def merit(self, score: float) -> float:
        """Higher is better."""
        return {"higher": score, "lower": -score, "nearer 1": -abs(score - 1)}[self.better]

    def shown(self, score: float, sign: str = "") -> str:
        return f"{score:{sign}.{self.digits}f}"


HEADLINE = ("bleu", "chrf", "comet")  # where there is no room for all
METRICS = {
    "bleu": Measure("BLEU", "higher"),
    "chrf": Measure("chrF", "higher"),
    "chrf++": Measure("chrF++", "higher"),
    "ter": Measure("TER", "lower"),
    "comet": Measure("COMET", "higher", 3),
}
BY_SACREBLEU = ["bleu", "chrf", "chrf++", "ter"]
# In percent of the sentences that could show the fault.
FAULTS = {
    "empty": Measure("Empty", "lower"),
    "copied": Measure("Copied", "lower"),
    "repeated": Measure("Repeated", "lower"),
    "wrong-language": Measure("Wrong language", "lower"),
    "wrong-case": Measure("Wrong capitals", "lower"),
    "lost-numbers": Measure("Lost numbers", "lower"),
    "lost-urls": Measure("Lost URLs", "lower"),
    "lost-placeholders": Measure("Lost placeholders", "lower"),
}
BEHAVIOUR = FAULTS | {"length-ratio": Measure("Length ratio", "nearer 1", 2)}
MEASURES = METRICS | BEHAVIOUR

TOLERANCES = {"bleu": 0.5, "chrf": 0.5}
LEVEL = 0.05
