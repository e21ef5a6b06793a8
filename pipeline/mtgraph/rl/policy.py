"""A translation model with a value head."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mtgraph.models.network import Network
from mtgraph.models.padding import Padded


class Policy(nn.Module):
    def __init__(self, model: Network, temperature: float) -> None:
        super().__init__()
        self.model = model
        self.temperature = temperature
        width = model.output_layer()[0].shape[1]
        estimate = nn.Linear(width, 1)
        nn.init.zeros_(estimate.weight)
        nn.init.zeros_(estimate.bias)
        self.value_head = nn.Sequential(nn.Linear(width, width), nn.ReLU(), estimate)
        self.eval()  # with dropout, the policy would differ from the one that was sampled

    def forward(self, source: Padded, response: Padded) -> tuple[Tensor, Tensor]:
        """Each token's log-probability, and the value before it: (B, T), 0 at the padding."""
        hidden = self.model.decode(self.model.encode(*source), response.ids)[response.mask]
        logits = self.model.logits(hidden) / self.temperature
        log_probabilities = -F.cross_entropy(logits, response.ids[response.mask], reduction="none")
        # Detached, so that learning values cannot cost translation quality.
        values = self.value_head(hidden.detach())[:, 0]
        blank = torch.zeros_like(response.ids, dtype=values.dtype)
        return (
            blank.masked_scatter(response.mask, log_probabilities),
            blank.masked_scatter(response.mask, values),
        )
