"""Fits the reward model's head to pairwise preferences, by the Bradley-Terry model."""

import torch
from torch import Tensor

from mtgraph.training.rl.reward_model import SCALARS

_FOLDS = 5
_RIDGES = [10.0**power for power in range(1, 6)]
_SCALARS_RIDGE = 10.0
_ITERATIONS = 8


def fit(margins: Tensor, groups: Tensor) -> tuple[Tensor, float]:
    """Return the weights and their cross-validated accuracy.

    `margins` has a row for each preference: the chosen translation's features minus the other's.
    Preferences on one source share a number in `groups`, and so a fold.
    """
    folds = (groups * _FOLDS // (groups.max() + 1)).long()  # in blocks, as documents come

    def validated(ridge: float) -> Tensor:
        return torch.cat(
            [margins[folds == k] @ _weights(margins[folds != k], ridge) for k in folds.unique()]  # type: ignore[no-untyped-call]
        )

    found = {ridge: validated(ridge) for ridge in _RIDGES}
    best = max(found, key=lambda ridge: float(torch.nn.functional.logsigmoid(found[ridge]).mean()))
    return _weights(margins, best), accuracy(found[best])


def accuracy(margins: Tensor) -> float:
    """Return the share of positive margins. A tie counts half."""
    return round(float((margins.sign() + 1).mean() / 2), 4)


def _weights(margins: Tensor, ridge: float) -> Tensor:
    """Fit by Newton's method, regularising the embedding features by `ridge`."""
    spread = margins.square().mean(dim=0).sqrt() + 1e-8
    design = margins / spread
    penalty = torch.full_like(spread, ridge)
    penalty[:SCALARS] = _SCALARS_RIDGE
    weights = torch.zeros_like(spread)
    for _ in range(_ITERATIONS):
        wrong = torch.sigmoid(-design @ weights)
        hessian = (design.T * (wrong * (1 - wrong))) @ design + penalty.diag()
        weights += torch.linalg.solve(hessian, design.T @ wrong - penalty * weights)
    return weights / spread
