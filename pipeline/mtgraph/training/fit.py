"""Trains a transformer from scratch."""

import logging
import warnings
from dataclasses import dataclass

import numpy as np
import torch
from lightning import Trainer
from lightning.fabric.plugins.environments.lightning import LightningEnvironment

from mtgraph.config.settings.train_teacher import Recipe
from mtgraph.events import Events
from mtgraph.models.architecture import Architecture
from mtgraph.models.folder import Weights
from mtgraph.models.transformer import Transformer
from mtgraph.training.batches import Batches
from mtgraph.training.callbacks import KeepBest, ReportEvents
from mtgraph.training.module import Teacher
from mtgraph.training.tokens import TokenizedCorpus

_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Fitted:
    weights: Weights
    updates: int
    validation_cross_entropy: float


def fit(
    shape: Architecture,
    recipe: Recipe,
    train: TokenizedCorpus,
    validation: TokenizedCorpus,
    *,
    seed: int,
    device: torch.device,
    events: Events,
) -> Fitted:
    torch.manual_seed(seed)
    target_tokens = int(np.sum(train.bounds[2::2] - train.bounds[1::2]))
    teacher = Teacher(Transformer(shape, recipe.dropout), recipe, recipe.epochs * target_tokens)
    best = KeepBest()

    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="lightning")
    trainer = Trainer(
        accelerator=device.type,
        devices=1,
        precision="bf16-mixed" if _has_fast_bfloat16(device) else "32-true",
        max_epochs=recipe.epochs,
        gradient_clip_val=_GRADIENT_NORM,
        callbacks=[ReportEvents(events), best],
        plugins=[LightningEnvironment()],  # or it would take a Slurm job for its own to manage
        num_sanity_val_steps=0,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    trainer.fit(
        teacher,
        Batches(train, recipe.batch_tokens, seed),
        Batches(validation, recipe.batch_tokens, seed),
    )
    return Fitted(best.weights, trainer.global_step, best.cross_entropy)


def _has_fast_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
