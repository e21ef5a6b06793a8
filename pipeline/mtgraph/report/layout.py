"""Places a graph's boxes in rows, and leads its edges between them."""

from itertools import pairwise
from statistics import fmean

Point = tuple[float, float]  # in widths of a box, and in rows
Edge = tuple[str, str]  # the parent, and the child
_Node = str | tuple[Edge, int]  # a box, or an edge where it passes a row
_LANE_WIDTH = 0.1
_HALF_HEIGHT = 0.35  # of a box, with a margin
_FAR_RIGHT = 99


def laid_out(parents: dict[str, set[str]]) -> tuple[dict[str, Point], dict[Edge, list[Point]]]:
    """Return the centre of each box, and the bends of each edge. Parents must come first.

    A box lies as low as its children allow, and near to their middle. An edge has a lane of its
    own in each row that it passes, so that it crosses no box.
    """
    edges = [(parent, child) for child, own in parents.items() for parent in sorted(own)]
    box_rows = _rows(parents)
    rows: dict[_Node, int] = dict(box_rows.items())
    below: dict[_Node, list[_Node]] = {box: [] for box in parents}
    lanes = {}
    for edge in edges:
        lanes[edge] = [(edge, row) for row in range(rows[edge[0]] + 1, rows[edge[1]])]
        rows |= {lane: lane[1] for lane in lanes[edge]}
        path: list[_Node] = [edge[0], *lanes[edge], edge[1]]
        for upper, lower in pairwise(path):
            below.setdefault(upper, []).append(lower)

    columns: dict[_Node, float] = {}
    for row in sorted(set(rows.values()), reverse=True):
        pulls = {
            node: fmean([columns[lower] for lower in below[node]] or [_FAR_RIGHT])
            for node in rows
            if rows[node] == row
        }
        left = 0.0
        for node in sorted(pulls, key=pulls.__getitem__):
            width = 1 if isinstance(node, str) else _LANE_WIDTH
            columns[node], left = left + width / 2, left + width
    routes = {
        edge: [(columns[lane], lane[1] + side * _HALF_HEIGHT) for lane in own for side in (-1, 1)]
        for edge, own in lanes.items()
    }
    return {box: (columns[box], row) for box, row in box_rows.items()}, routes


def _rows(parents: dict[str, set[str]]) -> dict[str, int]:
    rows: dict[str, int] = {}
    for box, own in parents.items():
        rows[box] = 1 + max((rows[parent] for parent in own), default=-1)
    for box in reversed(parents):
        children = (child for child in parents if box in parents[child])
        rows[box] = min((rows[child] - 1 for child in children), default=rows[box])
    return rows
