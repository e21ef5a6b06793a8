"""Draws a plan for Mermaid or Graphviz. Labels need no escaping: they are plain ASCII names."""

from collections.abc import Iterator

from mtgraph.history.outcome import Outcome
from mtgraph.report.edges import direct

_FILLS = {"cached": "#d6e6f5", "pending": "#fbe3b8"}
_FAINT = "#c8c8c8"


def mermaid(planned: list[Outcome]) -> Iterator[str]:
    ids = {outcome.task.label: f"t{number}" for number, outcome in enumerate(planned)}
    yield "flowchart TD"
    for outcome in planned:
        label, state = outcome.task.label, outcome.state
        yield f'  {ids[label]}["{label}<br>{state}"]:::{state}'
    edges = list(_edges(planned))
    for parent, child, is_implied in edges:
        yield f"  {ids[parent]} {'-.->' if is_implied else '-->'} {ids[child]}"
    if implied := [str(number) for number, edge in enumerate(edges) if edge[2]]:
        yield f"  linkStyle {','.join(implied)} stroke:{_FAINT}"
    for name, fill in _FILLS.items():
        yield f"  classDef {name} fill:{fill},color:#000"


def dot(planned: list[Outcome]) -> Iterator[str]:
    yield "digraph mtgraph {"
    yield '  node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11];'
    for outcome in planned:
        label, state = outcome.task.label, outcome.state
        yield f'  "{label}" [label="{label}\\n{state}", fillcolor="{_FILLS[state]}"];'
    for parent, child, is_implied in _edges(planned):
        look = f'style=dotted, color="{_FAINT}", arrowsize=0.5' if is_implied else "weight=20"
        yield f'  "{parent}" -> "{child}" [{look}];'
    yield "}"


def _edges(planned: list[Outcome]) -> Iterator[tuple[str, str, bool]]:
    """Yield each edge, and whether a longer path implies it, in which case it is drawn faint."""
    parents = {outcome.task.label: outcome.task.dependencies for outcome in planned}
    needed = direct(parents)
    for child, own in parents.items():
        yield from ((parent, child, parent not in needed[child]) for parent in own)
