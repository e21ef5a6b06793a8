import contextlib
import copy
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mtgraph.errors import DataError
from mtgraph.models import device
from mtgraph.models.networks.base import Network
from mtgraph.training.rl.rollouts import Rollouts


class PolicyOutput(NamedTuple):
    """Both tensors are (rollouts, tokens), and 0 at the padding."""

    log_probabilities: Tensor
    values: Tensor  # before each token


class Policy(nn.Module):
    def __init__(
        self, network: Network, temperature: float, dtype: torch.dtype = torch.float32
    ) -> None:
        super().__init__()
        self.network = network
        self.dtype = dtype  # of the network's matrix products
        self.temperature = temperature
        width = network.output_layer()[0].shape[1]
        estimate = nn.Linear(width, 1)
        nn.init.zeros_(estimate.weight)
        nn.init.zeros_(estimate.bias)
        norm = nn.LayerNorm(width, elementwise_affine=False)  # T5's states are tiny
        self.value_head = nn.Sequential(norm, nn.Linear(width, width), nn.ReLU(), estimate)
        self.to(network.device)
        self.eval()  # with dropout, the policy would differ from the one that was sampled

    def autocast(self) -> contextlib.AbstractContextManager[object]:
        return device.autocast(self.network.device, self.dtype)

    def predict(self, rollouts: Rollouts) -> tuple[Tensor, Tensor]:
        """Return the hidden states and the logits, with a row for each token."""
        source, response, network = rollouts.source, rollouts.response, self.network
        with self.autocast():
            state = network.encode(source.ids, source.mask).select(rollouts.prompt)
            hidden = response.without_padding(network.decode(state, response.ids)).float()
        # The logits stay in float32: rounded to bfloat16, they would drown the KL in noise.
        weight, bias = network.output_layer()
        bias = None if bias is None else bias / self.temperature
        return hidden, F.linear(hidden / self.temperature, weight, bias)

    def forward(self, rollouts: Rollouts) -> PolicyOutput:
        response, (hidden, logits) = rollouts.response, self.predict(rollouts)
        chosen = response.without_padding(response.ids)
        log_probabilities = -F.cross_entropy(logits, chosen, reduction="none")
        # Detached, so that learning values cannot cost translation quality.
        values = self.value_head(hidden.detach())[:, 0]
        return PolicyOutput(response.with_padding(log_probabilities), response.with_padding(values))

    def freeze(self, layers: int) -> None:
        """Freeze the embeddings and the lowest `layers` layers of the encoder and the decoder."""
        if not layers:
            return
        if layers >= (depth := max(map(len, self.network.stacks()))):
            raise DataError(f"rl.frozen-layers leaves nothing to tune: the model has {depth}")
        self.network.requires_grad_(False)
        for stack in self.network.stacks():
            for layer in stack[layers:]:
                layer.requires_grad_(True)

    def reference(self) -> "Policy":
        """Return a frozen copy for the KL penalty. It shares the parameters that never change."""
        frozen = {id(p): p for p in self.parameters() if not p.requires_grad}
        return copy.deepcopy(self, frozen).requires_grad_(False)
