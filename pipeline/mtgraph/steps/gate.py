"""Judges the run's best model. A model that fails is a result too, and is cached as one."""

import msgspec

from mtgraph.config.settings.gate import VERDICT, Settings
from mtgraph.metrics import gate
from mtgraph.metrics.measured import Measured
from mtgraph.steps.job import STATS, Job
from mtgraph.training.selection import best_on_validation


def run(settings: Settings, job: Job) -> None:
    best = best_on_validation({m: job.read_json(f"{m}/{STATS}") for m in settings.candidates})

    def measured(model: str, index: int) -> Measured:
        return Measured.load(job.inputs / model / str(index))

    trials = [
        gate.Trial(
            test.name,
            candidate=measured(best, index),
            baseline=measured(settings.baseline, index) if settings.baseline else None,
            floors=test.floors,
            ceilings=test.ceilings,
        )
        for index, test in enumerate(settings.sets)
    ]
    verdict = gate.decide(best, trials, settings.tolerances, settings.level)
    job.write_json(VERDICT, msgspec.to_builtins(verdict))
