"""Draws the task graph with a box for each kind, so that hundreds of datasets take no more room."""

import graphlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from markupsafe import Markup

from mtgraph.report.content import Json
from mtgraph.report.edges import direct
from mtgraph.report.figure import BLUE, GREEN, GREY, ORANGE, axes, svg
from mtgraph.report.layout import laid_out

_COLUMN, _ROW = 1.55, 0.56  # inches
_START_OF_PASS = "tokenize"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def draw(tasks: Sequence[Json]) -> Markup:
    by_kind, kind_of = defaultdict(list), boxes_of(tasks)
    for task in tasks:
        by_kind[kind_of[task["label"]]].append(task)
    needed = {
        kind: {kind_of[p] for task in own for p in task["dependencies"] if p in kind_of} - {kind}
        for kind, own in by_kind.items()
    }
    places, routes = laid_out(direct(needed))
    columns, rows = zip(*chain(places.values(), *routes.values()), strict=True)
    with axes(_COLUMN * (max(columns) - min(columns) + 1), _ROW * (max(rows) + 1)) as chart:
        chart.set(position=(0, 0, 1, 1), xlim=(min(columns) - 0.5, max(columns) + 0.5))
        chart.set(ylim=(max(rows) + 0.5, -0.5))
        chart.set_axis_off()
        boxes = {}
        for kind, own in by_kind.items():
            cached = sum(task["state"] == "cached" for task in own)
            colour = {0: GREEN, len(own): BLUE}.get(cached, ORANGE)
            state = {0: "ran", len(own): "cached"}.get(cached, f"{cached} cached")
            title = f"{kind} × {len(own)}" if len(own) > 1 else kind
            text = f"{title}\n{state}, {duration(sum(task['seconds'] for task in own))}"
            style = {"boxstyle": "round,pad=0.3", "facecolor": f"{colour}22", "edgecolor": colour}
            boxes[kind] = chart.text(
                *places[kind], text, ha="center", va="center", size=8, bbox=style
            )
        for (parent, kind), bends in routes.items():
            start, end = boxes[parent].get_bbox_patch(), boxes[kind].get_bbox_patch()
            arrow: dict[str, object] = {"arrowstyle": "->", "color": GREY}
            arrow |= {"patchA": start, "patchB": end}
            if bends:
                line = arrow | {"arrowstyle": "-", "patchB": None, "shrinkB": 0}
                chart.annotate("", bends[0], places[parent], arrowprops=line)
                chart.plot(*zip(*bends, strict=True), color=GREY, linewidth=1)
                arrow |= {"patchA": None, "shrinkA": 0}
            chart.annotate("", places[kind], [places[parent], *bends][-1], arrowprops=arrow)
        return svg(chart, "The task graph, by kind")


def boxes_of(tasks: Sequence[Json]) -> dict[str, str]:
    """Name each task's box, so that the boxes form no cycle.

    Back-translation leads from `tokenize` back to it. A kind that a task can be in on several such
    passes has a box for each.
    """
    kinds = {task["label"]: task["kind"] for task in tasks}
    parents = {task["label"]: kinds.keys() & set(task["dependencies"]) for task in tasks}
    order = list(graphlib.TopologicalSorter(parents).static_order())
    passes: dict[str, int] = {}
    for label in order:
        earlier = max((passes[parent] for parent in parents[label]), default=0)
        passes[label] = earlier + (kinds[label] == _START_OF_PASS)
    before_last = {label for label in order if kinds[label] == _START_OF_PASS}
    for label in reversed(order):
        if label in before_last:
            before_last |= parents[label]
    looping = {kinds[label] for label in before_last if passes[label]}
    first = {kind: min(passes[t] for t in order if kinds[t] == kind) for kind in looping}
    return {
        label: f"{kind}, pass {passes[label]}"
        if passes[label] > first.get(kind, len(order))
        else kind
        for label, kind in kinds.items()
    }
