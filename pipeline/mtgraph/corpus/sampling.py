"""A seeded sample of a stream, in memory that only the sample's size decides."""

import random
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def reservoir(items: Iterable[T], size: int, seed: int) -> list[T]:
    generator = random.Random(seed)
    sample: list[T] = []
    for seen, item in enumerate(items, 1):
        if seen <= size:
            sample.append(item)
        elif (slot := int(generator.random() * seen)) < size:
            sample[slot] = item
    return sample
