"""Puts each task after those that it reads from, as the `sweep` and `digest` transforms need."""

import graphlib
from collections import defaultdict

import voluptuous as vol
from taskgraph.transforms.base import TransformConfig

from mtgraph.errors import UsageError
from mtgraph_taskgraph.transforms.base import Descriptions, parents_of, validated


def parents_first(config: TransformConfig, tasks: Descriptions) -> Descriptions:
    copies = defaultdict(list)  # A sweep has one for each variant.
    for task in tasks:
        copies[task["label"]].append(task)
    parents = {
        label: [parent for task in own for parent in parents_of(task) if parent in copies]
        for label, own in copies.items()
    }
    try:
        labels = list(graphlib.TopologicalSorter(parents).static_order())
    except graphlib.CycleError as error:
        raise UsageError(
            f"the variants need these tasks in opposite orders: {error.args[1]}"
        ) from None
    for label in labels:
        yield from copies[label]


transforms = validated(parents_first, {vol.Required("label"): str})
