"""Training by Lightning.

To Lightning, an epoch is the stretch between two validations: a pass over the data, or
`validate-every` updates if those come sooner.
"""

import functools
import logging
import shutil
import warnings
from collections.abc import Iterator, Sequence

import torch
from lightning import Callback, Trainer
from lightning.fabric.plugins.environments.lightning import LightningEnvironment
from lightning.pytorch.strategies import DDPStrategy

from mtgraph.errors import MtgraphError
from mtgraph.models import device
from mtgraph.models.network import Trainable
from mtgraph.models.networks import native
from mtgraph.training import ranks, snapshot
from mtgraph.training.callbacks import Average, KeepBest, Report
from mtgraph.training.checkpoint import Checkpoint
from mtgraph.training.data.batches import Batches, Place
from mtgraph.training.data.loader import BatchLoader, is_dead_worker
from mtgraph.training.data.sharding import Shard, Sharder
from mtgraph.training.data.tokens import TokenizedCorpus
from mtgraph.training.divergence import DivergedError
from mtgraph.training.engines.base import Course, Fitted
from mtgraph.training.module import Teacher
from mtgraph.training.validation import Validation

_Sets = tuple[TokenizedCorpus, TokenizedCorpus]
_LOADER_WORKERS_OF_A_GPU = 2


@device.borrowed()
def fit(course: Course, callbacks: Sequence[Callback] = ()) -> Fitted:
    """Train on each of the course's GPUs or, if it has none, in each of its processes."""
    device.claim(course.threads, course.gpus)
    count = course.gpus or course.processes
    as_rank = functools.partial(_fit_as_rank, course, callbacks)
    return ranks.run(as_rank, count, on_gpus=bool(course.gpus))


def fit_with(trainer: Trainer, course: Course, callbacks: Sequence[Callback] = ()) -> Fitted:
    """On the devices of a caller's own trainer."""
    return _fit(trainer, course, callbacks)


def _start(course: Course) -> Trainable:
    torch.manual_seed(course.settings.seed)
    if not course.recipe.shape:
        loaded: Trainable = course.load(course.start, course.recipe.dropout)
        return loaded
    fresh = native.trainable(course.native_start(), course.recipe.dropout)
    for matrix in (weight for weight in fresh.network.parameters() if weight.ndim > 1):
        matrix.data *= course.recipe.init_scale
    return fresh


def _fit_as_rank(course: Course, callbacks: Sequence[Callback]) -> Fitted:
    count = ranks.count()
    where = device.claim(max(1, course.threads // count), course.gpus)
    dtype = device.compute_dtype(course.recipe.precision, where)
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="lightning")
    trainer = Trainer(
        accelerator=where.type,
        devices=count,
        strategy=DDPStrategy(gradient_as_bucket_view=True) if count > 1 else "auto",
        precision="bf16-mixed" if dtype == torch.bfloat16 else "32-true",
        max_epochs=-1,
        plugins=[LightningEnvironment()],  # or it would take a Slurm job for its own to manage
        num_sanity_val_steps=0,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    return _fit(trainer, course, callbacks)


def _fit(trainer: Trainer, course: Course, callbacks: Sequence[Callback]) -> Fitted:
    settings, recipe, train = course.settings, course.recipe, course.data.training
    sets = train, course.data.validation
    model = _start(course)
    validation = Validation(settings.best_model, model.tokenizers.trg, settings.trg)
    tokens = recipe.epochs * train.epoch_tokens
    teacher = Teacher(model.network, recipe, validation, tokens, settings.seed).train()
    best, average = KeepBest(teacher, settings.best_model), Average(teacher)
    checkpoint = Checkpoint(course.checkpoint, teacher, best, average)
    checkpoint.resume(course.events if trainer.is_global_zero else None)

    def save_best() -> None:
        snapshot.assign(dict(model.network.named_parameters()), best.weights)
        model.save(course.output)

    sharder = Sharder(recipe.accumulation, trainer.global_rank, trainer.world_size)
    trainer.accumulate_grad_batches = sharder.passes
    # `best` must see the average before that makes way for the trained weights again.
    ours = [Report(teacher, course.events), best, average, checkpoint]
    trainer.callbacks += [*ours, *callbacks]  # type: ignore[attr-defined]
    training, validating = _loaders(trainer, teacher, sharder, sets, course.loader_workers)
    try:
        trainer.fit(teacher, training, validating)
        if teacher.progress.validated_at < teacher.progress.updates:  # a caller's trainer stopped
            trainer.validate(teacher, validating, verbose=False)
    except (DivergedError, RuntimeError, MemoryError) as error:
        problem = _explain(error, teacher.progress.updates + 1)
        if best.weights and trainer.is_global_zero:
            save_best()
            shutil.rmtree(rescued := course.checkpoint / "model", ignore_errors=True)
            shutil.move(course.output, rescued)
            problem += f". The best model so far, which teacher.model can start from, is {rescued}"
        raise MtgraphError(problem) from None
    finally:
        training.close()
        for corpus in sets:
            corpus.unmap()

    if trainer.is_global_zero:
        save_best()
    progress = teacher.progress
    return Fitted(
        parameters=sum(weight.numel() for weight in best.weights.values()),
        pairs=train.epoch_pairs,
        too_long=train.too_long,
        epochs=progress.place.epoch + any(progress.place[1:]),
        updates=progress.updates,
        ended_by=progress.ended_by or "trainer",
        best=progress.best,
        curve=progress.curve,
    )


def _loaders(
    trainer: Trainer, teacher: Teacher, sharder: Sharder, sets: _Sets, workers: int | None
) -> tuple[BatchLoader, BatchLoader]:
    recipe, where = teacher.recipe, trainer.strategy.root_device
    train, validation = (Batches(corpus, recipe.batch_tokens, teacher.seed) for corpus in sets)

    def until_validation() -> Iterator[Shard]:
        progress, every = teacher.progress, recipe.validate_every
        return sharder.shards(train, progress.place, every - progress.updates % every)

    def whole_validation_set() -> Iterator[Shard]:
        return Sharder(sharder.ranks, sharder.rank, sharder.ranks).shards(validation, Place())

    if workers is None:  # On a CPU, a worker would only take a core from the training.
        workers = 0 if where.type == "cpu" else _LOADER_WORKERS_OF_A_GPU
    training = BatchLoader(sets[0], until_validation, where, workers)
    return training, BatchLoader(sets[1], whole_validation_set, where)


def _explain(error: Exception, update: int) -> str:
    if isinstance(error, DivergedError):
        return (
            f"the loss turned NaN or infinite at update {error.update}; lower teacher.learning-rate"
        )
    if is_dead_worker(error):
        return (
            f"a loader worker died at update {update}: {str(error).strip()} "
            "If memory ran out, lower resources.loader-workers"
        )
    if device.is_out_of_memory(error):
        return (
            f"memory ran out at update {update}; "
            "halve teacher.batch-tokens and double teacher.accumulation"
        )
    raise error
