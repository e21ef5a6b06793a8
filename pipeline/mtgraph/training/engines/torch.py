"""Training by Lightning."""

import logging
import warnings

import torch
from lightning import Trainer
from lightning.fabric.plugins.environments.lightning import LightningEnvironment

from mtgraph.models import device
from mtgraph.models.transformer import Transformer
from mtgraph.training.batches import Batches, Place
from mtgraph.training.callbacks import KeepBest, ReportEvents
from mtgraph.training.checkpoint import Checkpoint
from mtgraph.training.engines.base import Course, Fitted
from mtgraph.training.module import Teacher
from mtgraph.training.tokens import tokenize_course

_GRADIENT_NORM = 1.0


def fit(course: Course) -> Fitted:
    where, recipe = device.claim(course.threads, course.gpus), course.recipe
    train, validation = tokenize_course(course)
    torch.manual_seed(course.seed)
    model = Transformer(course.shape, recipe.dropout)
    teacher, best = Teacher(model, recipe, recipe.epochs * train.target_tokens), KeepBest()
    checkpoint = Checkpoint(course.checkpoint, teacher, best)
    start = checkpoint.start
    if teacher.updates:
        course.events.note(f"resuming from update {teacher.updates}")

    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="lightning")
    trainer = Trainer(
        accelerator=where.type,
        devices=1,
        precision="bf16-mixed" if _has_fast_bfloat16(where) else "32-true",
        max_epochs=recipe.epochs - start.epoch,
        gradient_clip_val=_GRADIENT_NORM,
        callbacks=[ReportEvents(course.events), best, checkpoint],
        plugins=[LightningEnvironment()],  # or it would take a Slurm job for its own to manage
        num_sanity_val_steps=0,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    trainer.fit(
        teacher,
        Batches(train, recipe.batch_tokens, course.seed, start),
        Batches(validation, recipe.batch_tokens, course.seed, Place(start.epoch, 0)),
    )
    return Fitted(
        course.shape,
        best.weights,
        epochs=recipe.epochs,
        updates=teacher.updates,
        too_long=train.left_out,
        validation_cross_entropy=best.cross_entropy,
    )


def _has_fast_bfloat16(where: torch.device) -> bool:
    return where.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
