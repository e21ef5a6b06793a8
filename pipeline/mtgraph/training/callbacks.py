"""What watches training from outside the module."""

from typing import Any, cast

from lightning import Callback, LightningModule, Trainer

from mtgraph.events import Events
from mtgraph.models.folder import Weights
from mtgraph.training.module import Teacher

_UPDATES_BETWEEN_METRICS = 50


class ReportEvents(Callback):
    def __init__(self, events: Events) -> None:
        self._events = events
        self._losses: list[float] = []

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, *_: Any
    ) -> None:
        teacher = cast(Teacher, module)
        self._events.progress("training", teacher.tokens_seen, teacher.total_tokens)
        self._losses.append(float(outputs["loss"]))
        if len(self._losses) == _UPDATES_BETWEEN_METRICS:
            loss, self._losses = sum(self._losses) / len(self._losses), []
            rate = trainer.optimizers[0].param_groups[0]["lr"]
            self._events.metrics(teacher.updates, loss=loss, learning_rate=rate)

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        cross_entropy = float(trainer.callback_metrics["cross-entropy"])
        self._events.metrics(cast(Teacher, module).updates, validation_cross_entropy=cross_entropy)


class KeepBest(Callback):
    """Holds the weights that did best on the validation set."""

    def __init__(self) -> None:
        self.cross_entropy = float("inf")
        self.weights: Weights = {}

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        cross_entropy = float(trainer.callback_metrics["cross-entropy"])
        if not self.weights or cross_entropy < self.cross_entropy:
            self.cross_entropy = cross_entropy
            self.weights = cast(Teacher, module).model.weights()
