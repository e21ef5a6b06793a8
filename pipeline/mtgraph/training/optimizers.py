"""The optimisers. Weight decay spares biases and norms."""

from typing import Any

import torch
from torch import nn

from mtgraph.config.settings.train_teacher import Recipe
from mtgraph.models.network import Network
from mtgraph.training.muon import MuonWithAdam


def create(network: Network, recipe: Recipe) -> torch.optim.Optimizer:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    modules = (m for stack in network.stacks() for layer in stack for m in layer.modules())
    inner = {id(module.weight) for module in modules if isinstance(module, nn.Linear)}
    groups: list[dict[str, Any]] = [
        {"params": [p for p in trained if p.ndim < 2], "weight_decay": 0.0},
        {"params": [p for p in trained if p.ndim > 1 and id(p) not in inner]},
        {"params": [p for p in trained if id(p) in inner]},
    ]
    kind = MuonWithAdam if recipe.optimizer == "muon" else torch.optim.AdamW
    return kind(
        groups,
        lr=recipe.learning_rate,
        betas=(0.9, 0.98),
        eps=1e-9,
        weight_decay=recipe.weight_decay,
        fused=True,
    )
