"""Supervised training as a Lightning module."""

import math

import torch
import torch.nn.functional as F
from lightning import LightningModule
from torch import Tensor

from mtgraph.config.settings.train_teacher import Recipe
from mtgraph.errors import MtgraphError
from mtgraph.models.transformer import Transformer
from mtgraph.training.batches import Batch
from mtgraph.training.muon import MuonWithAdam
from mtgraph.training.schedule import warmup_stable_decay


class Teacher(LightningModule):
    def __init__(self, model: Transformer, recipe: Recipe, total_tokens: int) -> None:
        super().__init__()
        self.model = model
        self.recipe = recipe
        self.total_tokens = total_tokens
        self.tokens_seen = 0
        self.updates = 0  # unlike `global_step`, with those before a resumption

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return MuonWithAdam(self.model, self.recipe.learning_rate)

    def training_step(self, batch: Batch) -> Tensor:
        tokens = int(batch.target.mask.sum())
        self._set_rate((self.tokens_seen + tokens / 2) / self.total_tokens)
        self.tokens_seen += tokens
        self.updates += 1
        loss = self._summed_loss(batch, self.recipe.label_smoothing) / tokens
        if not math.isfinite(loss.item()):
            raise MtgraphError(
                f"the loss became {loss.item()} at update {self.updates}; "
                "lower teacher.learning-rate"
            )
        return loss

    def validation_step(self, batch: Batch) -> None:
        tokens = int(batch.target.mask.sum())
        self.log("cross-entropy", self._summed_loss(batch, 0.0) / tokens, batch_size=tokens)

    def _summed_loss(self, batch: Batch, label_smoothing: float) -> Tensor:
        target, mask = batch.target
        hidden = self.model.decode(self.model.encode(*batch.source), target)
        logits = self.model.logits(hidden[mask])  # the largest product of all: spare it the padding
        return F.cross_entropy(
            logits, target[mask], reduction="sum", label_smoothing=label_smoothing
        )

    def _set_rate(self, progress: float) -> None:
        recipe = self.recipe
        factor = warmup_stable_decay(progress, recipe.warmup_share, recipe.decay_share)
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = recipe.learning_rate * factor
