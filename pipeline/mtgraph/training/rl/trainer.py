"""Runs the loop of RL fine-tuning, with its validations and checkpoints."""

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import msgspec
import torch

from mtgraph.config.settings.rl_finetune import Settings
from mtgraph.errors import DataError
from mtgraph.events import Events
from mtgraph.models import device
from mtgraph.models.networks.base import TrainableModel
from mtgraph.training import checkpoint_file, ranks
from mtgraph.training.divergence import DivergedError
from mtgraph.training.progress import Point
from mtgraph.training.rl import guards
from mtgraph.training.rl.learner import Learner, LearnerState, updates_per_round
from mtgraph.training.rl.prompts import Prompt, prompts_for_round
from mtgraph.training.rl.rewards.mixture import RewardMixture

_POINTS = 100


class ValidationResult(msgspec.Struct):
    step: int
    scores: guards.Scores
    objections: list[str]


class Progress(msgspec.Struct):
    """The state of a tuning run. A checkpoint holds this and the tensors."""

    controls: LearnerState
    rounds: int = 0
    recent: list[dict[str, float]] = []  # since the last point of the curve
    curve: list[Point] = []
    validations: list[ValidationResult] = []
    chosen: int = 0  # among those; the first is the starting model
    diverged: bool = False

    @property
    def verdict(self) -> str:
        start, last, chosen = (self.validations[index] for index in (0, -1, self.chosen))
        if chosen.step:
            rise = f"from {start.scores['reward']:.4f} to {chosen.scores['reward']:.4f}"
            return f"step {chosen.step} is chosen: the reward rose {rise}, and every guard held"
        why = f"at step {last.step}, {' and '.join(last.objections)}"
        return f"the starting model stays: {why if last.step else 'the policy diverged'}"


@dataclass
class RLTrainer:
    model: TrainableModel
    reward: RewardMixture
    settings: Settings
    prompts: list[Prompt]
    validation: list[Prompt]
    checkpoint: Path
    events: Events

    def __post_init__(self) -> None:
        tuning = self.settings.tuning
        rounds = math.ceil((tuning.epochs or 0) * len(self.prompts) / tuning.prompts)
        self._steps = tuning.steps or rounds * updates_per_round(tuning)
        torch.manual_seed(self.settings.seed)
        self._learner = Learner(self.model, self.reward, tuning, self._steps)
        self._progress = Progress(self._learner.controls)
        self._trained: checkpoint_file.Tensors = {
            name: weight
            for name, weight in self._learner.policy.named_parameters()
            if weight.requires_grad
        }
        self._best = checkpoint_file.copied(self._trained)
        self._path, self._is_rank_zero = self.checkpoint / "tuning.safetensors", ranks.own() == 0

    def tune(self) -> Progress:
        """Tune the model, and leave the chosen weights in it."""
        try:
            if not self._resume():
                self._validate()
        except DivergedError:
            raise DataError("the starting model or its reward gives NaN on validation") from None
        pace = checkpoint_file.Schedule(self._steps, self._step)
        try:
            while self._step < self._steps:
                self._round()
                if pace.is_due(self._step):
                    self._save()
                    pace.restart(self._step)
        except DivergedError:
            self._progress.diverged = True
        checkpoint_file.assign(self._trained, self._best)
        return self._progress

    @property
    def _step(self) -> int:
        return self._learner.controls.step

    def _round(self) -> None:
        progress, seed, tuning = self._progress, self.settings.seed, self.settings.tuning
        # Seeded by its number, a round needs no saved random state.
        for where in {self.model.network.device, torch.device("cpu")}:
            device.seed(where, seed, progress.rounds, ranks.own())
        prompts = prompts_for_round(self.prompts, tuning.prompts, seed, progress.rounds)
        progress.rounds += 1
        for metrics in self._learner.round(prompts):
            progress.recent.append(metrics)
            is_last = self._step == self._steps
            if is_last or self._step % math.ceil(self._steps / _POINTS) == 0:
                self._report({name: fmean(m[name] for m in progress.recent) for name in metrics})
                progress.recent = []
            if is_last or self._step % tuning.validate_every == 0:
                self._validate()
            if self._is_rank_zero:
                self.events.progress("tuning", self._step, self._steps, steps=self._step)
            if is_last:
                return

    def _validate(self) -> None:
        progress, tuning = self._progress, self.settings.tuning
        scores = guards.validate(
            self._learner,
            self.validation,
            self.model.tokenizers.trg,
            self.reward,
            tuning,
            self.settings.trg,
        )
        if not all(map(math.isfinite, scores.values())):
            raise DivergedError(self._step)
        earlier = progress.validations
        objections = guards.objections(scores, earlier[0].scores, tuning.guards) if earlier else []
        earlier.append(ValidationResult(self._step, scores, objections))
        if not objections and scores["reward"] > earlier[progress.chosen].scores["reward"]:
            progress.chosen, self._best = len(earlier) - 1, checkpoint_file.copied(self._trained)
        self._report({f"validation_{name.replace('-', '_')}": v for name, v in scores.items()})

    def _report(self, values: dict[str, float]) -> None:
        self._progress.curve.append({"step": self._step, **values})
        if self._is_rank_zero:
            self.events.metrics(self._step, **values)

    def _save(self) -> None:
        if self._is_rank_zero:
            state = checkpoint_file.optimizer_tensors(self._learner.optimizer)
            groups = {"policy": self._trained, "best": self._best, "optimizer": state}
            checkpoint_file.save(self._path, self._progress, groups)

    def _resume(self) -> bool:
        if not (loaded := checkpoint_file.load(self._path, Progress)):
            if self._is_rank_zero and self._path.exists():
                self.events.warning(
                    "the checkpoint is damaged, so tuning starts again", transient=True
                )
            return False
        self._progress, groups = loaded
        self._learner.controls, self._best = self._progress.controls, groups["best"]
        checkpoint_file.assign(self._trained, groups["policy"])
        checkpoint_file.restore_optimizer(self._learner.optimizer, groups["optimizer"])
        if self._is_rank_zero:
            self.events.note(f"resuming from step {self._step}", transient=True)
        return True
