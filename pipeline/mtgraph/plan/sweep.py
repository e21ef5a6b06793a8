"""The experiments of a config: one for each variant of its sweep, or else only one."""

import functools
from pathlib import Path

from mtgraph.config import sweep
from mtgraph.config.reading.document import KeyPath
from mtgraph.config.validated import Config
from mtgraph.plan.experiment import Experiment, experiment_of

variants_of = functools.lru_cache(maxsize=4)(sweep.variants_of)


@functools.lru_cache(maxsize=4)
def experiments_of(config: Config) -> list[Experiment]:
    """Return them in the order of `variants_of`."""
    if not config.sections.sweep:
        return [experiment_of(config)]
    # A swept seed leaves the data alone, so that the spread is that of the training.
    seed = config.sections.experiment.seed
    return [experiment_of(variant.config, seed) for variant in variants_of(config)]


def local_paths(config: Config) -> list[tuple[KeyPath, Path]]:
    """Return the user's files and folders that any variant reads, and where each is named."""
    directions = (each for experiment in experiments_of(config) for each in experiment.directions)
    paths = (path for direction in directions for path in direction.local_paths)
    return list(dict.fromkeys(paths))
