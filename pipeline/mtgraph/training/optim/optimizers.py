from typing import Any

import torch
from torch import nn

from mtgraph.models.networks.base import Network
from mtgraph.training.optim.muon import MuonWithAdam


def create(
    network: Network,
    name: str,
    betas: tuple[float, float],
    weight_decay: float,
    dtype: torch.dtype,
    first_group: dict[str, Any] | None = None,
) -> torch.optim.Optimizer:
    """Create the optimiser, whose rates the caller sets. Muon computes in `dtype`."""
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    modules = (m for stack in network.stacks() for layer in stack for m in layer.modules())
    inner = {id(module.weight) for module in modules if isinstance(module, nn.Linear)}
    groups: list[dict[str, Any]] = [
        *([first_group] if first_group else []),
        {"params": [p for p in trained if p.ndim < 2], "weight_decay": 0.0},
        {"params": [p for p in trained if p.ndim > 1 and id(p) not in inner]},
        {"params": [p for p in trained if id(p) in inner]},
    ]
    options: dict[str, Any] = {"lr": 0.0, "betas": betas, "eps": 1e-9, "weight_decay": weight_decay}
    if name == "muon":
        return MuonWithAdam(groups, dtype, fused=True, **options)
    return torch.optim.AdamW(groups, fused=True, **options)
