"""Trains with PyTorch Lightning.

To Lightning, an epoch is the stretch between two validations: a pass over the data, or
`validate-every` updates if those come sooner.
"""

import functools
import logging
import math
import shutil
import warnings
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from lightning import Callback, Trainer
from lightning.fabric.plugins.environments.lightning import LightningEnvironment
from lightning.pytorch.strategies import DDPStrategy

from mtgraph.errors import MtgraphError
from mtgraph.models import device
from mtgraph.models.formats import description
from mtgraph.models.networks import native
from mtgraph.models.networks.base import TrainableModel
from mtgraph.training import checkpoint_file, ranks
from mtgraph.training.callbacks import KeepBest, MetricsLogger, WeightAverage
from mtgraph.training.checkpoint import Checkpoint
from mtgraph.training.data.batches import Batches, DataPosition
from mtgraph.training.data.loader import BatchLoader, is_dead_worker
from mtgraph.training.data.sharding import Shard, Sharder
from mtgraph.training.data.tokens import TokenizedCorpus
from mtgraph.training.divergence import DivergedError
from mtgraph.training.engines.base import TrainingJob, TrainingResult
from mtgraph.training.lightning_module import TranslationModule
from mtgraph.training.validation import Validation

_LOADER_WORKERS_OF_A_GPU = 2
_PAIRS_FOR_FREQUENCIES = 20_000
_SHARE_OF_A_STRETCH = 2e-5


@device.borrowed()
def fit(job: TrainingJob, callbacks: Sequence[Callback] = ()) -> TrainingResult:
    """Train on each of the job's GPUs or, if it has none, in each of its processes."""
    device.claim(job.threads, job.gpus)
    count = job.gpus or job.processes
    as_rank = functools.partial(_fit_as_rank, job, callbacks)
    return ranks.run(as_rank, count, on_gpus=bool(job.gpus))


def fit_with(
    trainer: Trainer, job: TrainingJob, callbacks: Sequence[Callback] = ()
) -> TrainingResult:
    """Train with a caller's own trainer, on that trainer's devices."""
    return _fit(trainer, job, callbacks)


def _start(job: TrainingJob) -> TrainableModel:
    torch.manual_seed(job.settings.seed)
    if not job.recipe.shape:
        loaded: TrainableModel = job.load(job.start, job.recipe.dropout)
        return loaded
    fresh = native.trainable(job.native_start(), job.recipe.dropout)
    for matrix in (weight for weight in fresh.network.parameters() if weight.ndim > 1):
        matrix.data *= job.recipe.init_scale
    _, bias = fresh.network.output_layer()
    assert bias is not None
    bias.data = _log_frequencies(job.data.training, len(bias))
    return fresh


def _log_frequencies(corpus: TokenizedCorpus, vocabulary: int) -> torch.Tensor:
    """Return how common each target token is. Learning that would take hundreds of updates."""
    # A large corpus is sampled in stretches, since single pairs would bring in the whole file.
    length = math.ceil(len(corpus) * _SHARE_OF_A_STRETCH)
    starts = range(0, len(corpus), length * math.ceil(len(corpus) / _PAIRS_FOR_FREQUENCIES))
    rows = (row for start in starts for row in range(start, min(start + length, len(corpus))))
    tokens = np.concatenate([corpus.pair(row)[1] for row in rows])
    logs = np.log(np.bincount(tokens, minlength=vocabulary) + 0.5)
    return torch.tensor(logs - logs.mean(), dtype=torch.float32)


def _fit_as_rank(job: TrainingJob, callbacks: Sequence[Callback]) -> TrainingResult:
    count = ranks.count()
    where = device.claim(max(1, job.threads // count), job.gpus)
    shape = job.recipe.shape or description.read(job.start).architecture
    dtype = device.compute_dtype(job.recipe.precision, where, shape.width if shape else None)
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
    return _fit(trainer, job, callbacks)


def _fit(trainer: Trainer, job: TrainingJob, callbacks: Sequence[Callback]) -> TrainingResult:
    settings, recipe, train = job.settings, job.recipe, job.data.training
    model = _start(job)
    validation = Validation(settings.best_model, model.tokenizers.trg, settings.trg)
    tokens = recipe.epochs * train.epoch_tokens
    module = TranslationModule(model.network, recipe, validation, tokens, settings.seed).train()
    best, average = KeepBest(module, settings.best_model), WeightAverage(module)
    checkpoint = Checkpoint(job.checkpoint, module, best, average)
    checkpoint.resume(job.events if trainer.is_global_zero else None)

    def save_best() -> None:
        checkpoint_file.assign(dict(model.network.named_parameters()), best.weights)
        model.save(job.output)

    sharder = Sharder(recipe.accumulation, trainer.global_rank, trainer.world_size)
    trainer.accumulate_grad_batches = sharder.passes
    # `best` must see the average before that makes way for the trained weights again.
    ours = [MetricsLogger(module, job.events), best, average, checkpoint]
    trainer.callbacks += [*ours, *callbacks]  # type: ignore[attr-defined]
    training, validating = _loaders(trainer, module, sharder, job)
    try:
        trainer.fit(module, training, validating)
        if module.progress.validated_at < module.progress.updates:  # a caller's trainer stopped
            trainer.validate(module, validating, verbose=False)
    except (DivergedError, RuntimeError, MemoryError) as error:
        problem = _explain(error, module.progress.updates + 1, settings.section)
        if best.weights and trainer.is_global_zero:
            save_best()
            shutil.rmtree(rescued := job.checkpoint / "model", ignore_errors=True)
            shutil.move(job.output, rescued)
            key = f"{settings.section}.model"
            problem += f". The best model so far, which {key} can start from, is {rescued}"
        raise MtgraphError(problem) from None
    finally:
        training.close()
        job.data.training.unmap()
        job.data.validation.unmap()
        if job.alignments:
            job.alignments.unmap()

    if trainer.is_global_zero:
        save_best()
    progress = module.progress
    return TrainingResult(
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
    trainer: Trainer, module: TranslationModule, sharder: Sharder, job: TrainingJob
) -> tuple[BatchLoader, BatchLoader]:
    recipe, where = module.recipe, trainer.strategy.root_device
    sets, workers = (job.data.training, job.data.validation), job.loader_workers
    train, validation = (Batches(corpus, recipe.batch_tokens, module.seed) for corpus in sets)

    def until_validation() -> Iterator[Shard]:
        progress, every = module.progress, recipe.validate_every
        return sharder.shards(train, progress.place, every - progress.updates % every)

    def whole_validation_set() -> Iterator[Shard]:
        one_batch_each = Sharder(sharder.ranks, sharder.rank, sharder.ranks)
        return one_batch_each.shards(validation, DataPosition())

    if workers is None:  # On a CPU, a worker would only take a core from the training.
        workers = 0 if where.type == "cpu" else _LOADER_WORKERS_OF_A_GPU
    training = BatchLoader(sets[0], until_validation, where, workers, job.alignments)
    return training, BatchLoader(sets[1], whole_validation_set, where)


def _explain(error: Exception, update: int, section: str) -> str:
    if isinstance(error, DivergedError):
        return (
            f"the loss turned NaN or infinite at update {error.update}; "
            f"lower {section}.learning-rate"
        )
    if is_dead_worker(error):
        return (
            f"a loader worker died at update {update}: {str(error).strip()} "
            "If memory ran out, lower resources.loader-workers"
        )
    if device.is_out_of_memory(error):
        return (
            f"memory ran out at update {update}; "
            f"halve {section}.batch-tokens and double {section}.accumulation"
        )
    raise error
