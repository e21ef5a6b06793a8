"""Supervised training as a Lightning module."""

import time

import torch
from lightning import LightningModule
from torch import Tensor

from mtgraph.config.settings.train_teacher import Recipe
from mtgraph.models import device
from mtgraph.models.network import Network
from mtgraph.training import optimizers, schedule
from mtgraph.training.divergence import DivergedError
from mtgraph.training.feed import Portion
from mtgraph.training.loss import summed_cross_entropy
from mtgraph.training.progress import Progress
from mtgraph.training.validation import Validation

_BETAS = (0.9, 0.98)


class Teacher(LightningModule):
    def __init__(
        self, network: Network, recipe: Recipe, validation: Validation, tokens: int, seed: int
    ) -> None:
        super().__init__()
        self.network = network
        self.recipe = recipe
        self.validation = validation
        self.total_tokens = tokens
        self.seed = seed
        self.progress = Progress()
        self.scores: dict[str, float] = {}  # of the last validation
        self._began = 0.0

    @property
    def share_done(self) -> float:
        """Of the tokens or of the time budget, whichever runs out sooner."""
        return max(self.progress.tokens / self.total_tokens, self._share_of_time())

    def _share_of_time(self) -> float:
        hours = self.recipe.max_hours
        return self.progress.seconds / (3600 * hours) if hours else 0.0

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return optimizers.create(
            self.network, self.recipe.optimizer, _BETAS, self.recipe.weight_decay
        )

    def on_train_start(self) -> None:
        self._began = time.monotonic() - self.progress.seconds

    def training_step(self, portion: Portion) -> Tensor:
        progress, trainer = self.progress, self.trainer
        # Seeded by its place, dropout needs no saved state.
        device.seed(self.device, self.seed, progress.updates, portion.number)
        loss = self._summed_loss(portion, self.recipe.label_smoothing)
        progress.recent_loss += loss.item()
        progress.recent_tokens += int(portion.target.mask.sum()) * portion.counts
        self._update = portion.update
        # Lightning takes the mean over passes and ranks, where the mean over tokens is wanted.
        return loss * (trainer.accumulate_grad_batches * trainer.world_size / portion.update.tokens)

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        progress, recipe = self.progress, self.recipe
        limit = recipe.gradient_clip or float("inf")
        norm = torch.nn.utils.clip_grad_norm_(self.parameters(), limit, foreach=True)
        if not norm.isfinite():
            raise DivergedError

        halfway = (progress.tokens + self._update.tokens / 2) / self.total_tokens
        rate = recipe.learning_rate * schedule.factor(max(halfway, self._share_of_time()), recipe)
        for group in optimizer.param_groups:
            group["lr"] = rate

        progress.place = self._update.after
        progress.updates += 1
        progress.tokens += self._update.tokens
        progress.seconds = time.monotonic() - self._began
        if recipe.max_hours:  # all ranks must go by one clock
            progress.seconds = self.trainer.strategy.broadcast(progress.seconds)
        if progress.place.epoch == recipe.epochs:
            self.end("epochs")
        elif self._share_of_time() >= 1:
            self.end("max-hours")

    def end(self, reason: str) -> None:
        self.progress.ended_by = self.progress.ended_by or reason
        self.trainer.should_stop = True

    def validation_step(self, portion: Portion) -> None:
        if portion.counts:
            self.validation.add(self.network, portion, self._summed_loss(portion, 0.0).item())

    def on_validation_epoch_end(self) -> None:
        self.scores = self.validation.finish()
        self.log_dict({f"validation_{name}": value for name, value in self.scores.items()})

    def _summed_loss(self, portion: Portion, smoothing: float) -> Tensor:
        target, mask = portion.target
        hidden = self.network.decode(self.network.encode(*portion.source), target)
        weight, bias = self.network.output_layer()
        loss = summed_cross_entropy(hidden[mask], weight, bias, target[mask], smoothing)
        return loss * portion.counts
