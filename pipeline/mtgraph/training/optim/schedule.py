import math

from mtgraph.config.settings.train import Recipe


def factor(progress: float, recipe: Recipe) -> float:
    """Return the learning rate as a share of its peak, for `progress` from 0 to 1."""
    progress, warmup = min(progress, 1.0), recipe.warmup_share
    rising = min(1.0, progress / warmup) if warmup else 1.0
    match recipe.schedule:
        case "linear":
            falling = (1 - progress) / recipe.decay_share if recipe.decay_share else 1.0
        case "cosine":
            falling = cosine((progress - warmup) / (1 - warmup)) if progress > warmup else 1.0
        case "inverse-sqrt":
            falling = math.sqrt(warmup / progress)
    return min(rising, falling)


def cosine(progress: float) -> float:
    return (1 + math.cos(math.pi * progress)) / 2
