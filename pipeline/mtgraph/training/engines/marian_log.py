"""Reads Marian's training log into the events and the curve that the torch engine writes."""

import re

from mtgraph.events import Events

METRICS = {"cross-entropy": "ce-mean-words", "chrf": "chrf", "bleu": "bleu-detok"}
_NAMES = {theirs: f"validation_{ours.replace('-', '_')}" for ours, theirs in METRICS.items()}
_UPDATE = re.compile(
    r"Ep\. (?P<epoch>\d+) : Up\. (?P<update>\d+) : Sen\. (?P<pairs>[\d,]+) : Cost (?P<loss>[\d.]+)"
    r".* L\.r\. (?P<rate>\S+)"
)
_VALIDATION = re.compile(rf"Ep\. \d+ : Up\. (\d+) : ({'|'.join(_NAMES)}) : ([\d.]+)")


def report(line: str, events: Events, pairs: int, epochs: int) -> dict[str, float] | None:
    """Report a line of the log as events, and return its point of the curve if it has one."""
    if update := _UPDATE.search(line):
        done = (int(update["epoch"]) - 1) * pairs + int(update["pairs"].replace(",", ""))
        events.progress("training", done, max(done, epochs * pairs), pairs=done)
        step = int(update["update"])
        values = {"loss": float(update["loss"]), "learning_rate": float(update["rate"])}
    elif validation := _VALIDATION.search(line):
        step, values = int(validation[1]), {_NAMES[validation[2]]: float(validation[3])}
    else:
        return None
    events.metrics(step, **values)
    return {"step": step, **values}
