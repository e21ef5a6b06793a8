"""The learning rate's course, as a factor of its peak."""


def warmup_stable_decay(progress: float, warmup_share: float, decay_share: float) -> float:
    """`progress` runs from 0 to 1. The rate rises linearly, holds, and falls linearly to 0."""
    rising = progress / warmup_share if warmup_share else 1.0
    falling = (1 - progress) / decay_share if decay_share else 1.0
    return max(0.0, min(1.0, rising, falling))
