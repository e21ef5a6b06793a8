"""Implements dropout with fewer random draws than torch's, which is four times as slow on a CPU."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_LEVELS = 1 << 16


class Dropout(nn.Module):
    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.share) or x.device.type != "cpu":
            return F.dropout(x, self.share, self.training)
        # One draw of 64 bits decides on four elements.
        draws = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(1 << 63), None)
        levels = draws.view(torch.int16)[: x.numel()].view(x.shape).to(x.dtype)
        return x * levels.ge_((self.share - 0.5) * _LEVELS).mul_(1 / (1 - self.share))
