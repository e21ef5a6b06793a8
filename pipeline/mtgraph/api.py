"""The Python API: `train`. Nothing else in the package is public."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from lightning import Callback, Trainer

from mtgraph.errors import MtgraphError, UsageError
from mtgraph.executors import in_process
from mtgraph.plan.load import load
from mtgraph.steps import train as train_step
from mtgraph.training import ranks
from mtgraph.training.engines import torch as engine

__all__ = ["MtgraphError", "train"]


def train(
    config: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    trainer: Trainer | None = None,
    callbacks: Sequence[Callback] = (),
    overrides: Iterable[str] = (),
    work_dir: str | os.PathLike[str] = ".mtgraph",
) -> Path:
    """Train the config's first teacher in this process, and return its `model/` folder.

    The data is prepared through the cache in `work_dir`. The model is not cached, since no digest
    covers a caller's objects: it goes into `output`, where an interrupted training resumes.
    `overrides` are written as for `--set`.
    """
    loaded = load(os.fspath(config), [*overrides, "target-stage=train-teacher"])
    if loaded.sections.teacher.engine != "torch":
        raise loaded.document.error(("teacher", "engine"), "only torch trains in this process")
    if trainer and trainer.accumulate_grad_batches != 1:
        raise UsageError("set teacher.accumulation rather than accumulate_grad_batches")
    model = Path(output) / "model"
    if model.exists():
        raise UsageError(f"{model} exists already; name another folder")

    with in_process.job(loaded, "train-teacher", Path(work_dir), Path(output)) as (settings, job):
        training = train_step.training_job(settings, job)
        if trainer:
            fitted = engine.fit_with(trainer, training, callbacks)
        else:
            fitted = engine.fit(training, callbacks)
        if ranks.own() == 0:
            train_step.record(fitted, settings, job)
        ranks.gathered(None)  # no rank returns before the model is there
    return model
