"""Saves all that training depends on, so that a killed run ends as an undisturbed one would."""

from pathlib import Path

from lightning import LightningModule, Trainer

from mtgraph.events import Events
from mtgraph.training import checkpoint_file
from mtgraph.training.callbacks import AfterUpdate, KeepBest, WeightAverage
from mtgraph.training.checkpoint_file import Tensors
from mtgraph.training.divergence import DivergedError
from mtgraph.training.lightning_module import TranslationModule
from mtgraph.training.progress import Progress


class Checkpoint(AfterUpdate):
    def __init__(
        self, folder: Path, module: TranslationModule, best: KeepBest, average: WeightAverage
    ) -> None:
        super().__init__(module)
        self._path, self._best, self._average = folder / "training.safetensors", best, average
        self._optimizer_state: Tensors = {}
        self._pace = checkpoint_file.Schedule(module.total_tokens)

    def resume(self, events: Events | None) -> None:
        if not (loaded := checkpoint_file.load(self._path, Progress)):
            if events and self._path.exists():
                events.warning(
                    "the checkpoint is damaged, so training starts again", transient=True
                )
            return
        progress, groups = loaded
        self.module.progress = progress
        checkpoint_file.assign(self.parameters, groups["model"])
        self._best.weights, self._average.weights = groups["best"], groups["average"]
        self._optimizer_state = groups["optimizer"]
        self._pace.restart(progress.tokens)
        if events:
            events.note(f"resuming from update {progress.updates}", transient=True)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Finish resuming: the optimiser exists only now."""
        checkpoint_file.restore_optimizer(trainer.optimizers[0], self._optimizer_state)
        self._optimizer_state = {}

    def updated(self, trainer: Trainer) -> None:
        if not trainer.is_last_batch:  # or a resumed run would skip the validation that follows
            self._save_if_due(trainer)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._save_if_due(trainer)

    def _save_if_due(self, trainer: Trainer) -> None:
        progress = self.module.progress
        is_due = self._pace.is_due(progress.tokens)
        if not is_due or progress.ended_by or not trainer.is_global_zero:
            return
        self.module.read_back()
        if not all(weight.isfinite().all() for weight in self.parameters.values()):
            raise DivergedError(progress.updates)
        groups = {
            "model": self.parameters,
            "best": self._best.weights,
            "average": self._average.weights,
            "optimizer": checkpoint_file.optimizer_tensors(trainer.optimizers[0]),
        }
        checkpoint_file.save(self._path, progress, groups)
        self._pace.restart(progress.tokens)
