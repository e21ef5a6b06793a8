"""The Python API: `load` and `train`. Nothing else in the package is public."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mtgraph.errors import MtgraphError, UsageError
from mtgraph.executors.loading import LoadedModel, LoadOptions

if TYPE_CHECKING:
    from lightning import Callback, Trainer

__all__ = ["LoadedModel", "MtgraphError", "load", "train"]

_Path = str | os.PathLike[str]


def load(
    model: _Path,
    *,
    beam_size: int = 4,
    int8: bool = False,
    pair: tuple[str, str] | None = None,
    glossary: _Path | Iterable[_Path] | None = None,
    memory: _Path | Iterable[_Path] | None = None,
    endpoint: str | None = None,
    work_dir: _Path = ".mtgraph",
) -> LoadedModel:
    """Load the model at any address, with the options of `mtgraph translate`.

    Its `translate(texts)` gives the same translations as that command, as a list.
    """
    if beam_size < 1:
        raise UsageError("beam_size must be 1 or more")
    if pair is not None and (isinstance(pair, str) or len(pair) != 2):
        raise UsageError('pair is two languages, such as ("en", "de")')
    files = _paths(glossary), _paths(memory)
    options = LoadOptions(beam_size, int8, pair, Path(work_dir), endpoint, *files)
    return LoadedModel(os.fspath(model), options)


def _paths(given: _Path | Iterable[_Path] | None) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given or ()))


def train(
    config: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    trainer: "Trainer | None" = None,
    callbacks: Sequence["Callback"] = (),
    overrides: Iterable[str] = (),
    work_dir: str | os.PathLike[str] = ".mtgraph",
) -> Path:
    """Train the config's first teacher in this process, and return its `model/` folder.

    The data is prepared through the cache in `work_dir`. The model is not cached, since no digest
    covers a caller's objects: it goes into `output`, where an interrupted training resumes.
    `overrides` are written as for `--set`.
    """
    # Only now, since they take seconds to import, and translating needs none of them.
    from mtgraph.executors import in_process
    from mtgraph.plan.load import load as load_config
    from mtgraph.steps import train as train_step
    from mtgraph.training import ranks
    from mtgraph.training.engines import torch as engine

    loaded = load_config(os.fspath(config), [*overrides, "target-stage=train-teacher"])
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
