"""Which of a graph's edges a drawing needs."""

import graphlib
from collections.abc import Collection, Mapping


def direct(parents: Mapping[str, Collection[str]]) -> dict[str, set[str]]:
    """Returns the transitive reduction, parents first: no edge that a longer path implies."""
    ancestors: dict[str, set[str]] = {}
    found = {}
    order = graphlib.TopologicalSorter({node: sorted(own) for node, own in parents.items()})
    for node in order.static_order():
        further = set().union(*(ancestors[parent] for parent in parents[node]))
        ancestors[node], found[node] = further | set(parents[node]), set(parents[node]) - further
    return found
