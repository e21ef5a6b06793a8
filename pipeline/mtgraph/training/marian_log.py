"""Reads Marian's training log into the events that the torch engine writes."""

import re

from mtgraph.events import Events

_UPDATE = re.compile(
    r"Ep\. (?P<epoch>\d+) : Up\. (?P<update>\d+) : Sen\. (?P<pairs>[\d,]+) : Cost (?P<loss>[\d.]+)"
    r".* L\.r\. (?P<rate>\S+)"
)
_VALIDATION = re.compile(r"Ep\. \d+ : Up\. (\d+) : ce-mean-words : ([\d.]+)")


def report(line: str, events: Events, pairs: int, epochs: int) -> None:
    if update := _UPDATE.search(line):
        done = (int(update["epoch"]) - 1) * pairs + int(update["pairs"].replace(",", ""))
        events.progress("training", done, max(done, epochs * pairs))
        loss, rate = float(update["loss"]), float(update["rate"])
        events.metrics(int(update["update"]), loss=loss, learning_rate=rate)
    elif validation := _VALIDATION.search(line):
        events.metrics(int(validation[1]), validation_cross_entropy=float(validation[2]))
