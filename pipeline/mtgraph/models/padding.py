"""Sequences of different lengths as one tensor."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Ids = Sequence[int] | NDArray[np.int32]


class Padded(NamedTuple):
    ids: Tensor  # (sequences, longest)
    mask: Tensor  # false at the padding, whose ids mean nothing

    @classmethod
    def of(cls, sequences: Sequence[Ids], device: torch.device | None = None) -> Self:
        lengths = np.array([len(sequence) for sequence in sequences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, dtype=np.int64)
        ids[mask] = np.concatenate(sequences)
        return cls(torch.as_tensor(ids, device=device), torch.as_tensor(mask, device=device))
