from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mtgraph.models import device

Ids = Sequence[int] | NDArray[np.int32]


class PaddedArrays(NamedTuple):
    """A padded batch as NumPy arrays, before it is sent to a device."""

    ids: NDArray[np.int64]
    mask: NDArray[np.bool_]

    @classmethod
    def of(cls, sequences: Sequence[Ids]) -> Self:
        lengths = np.array([len(sequence) for sequence in sequences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, dtype=np.int64)
        ids[mask] = np.concatenate(sequences)
        return cls(ids, mask)

    def to(self, where: torch.device | None) -> "Padded":
        arrays = self.ids, self.mask, np.flatnonzero(self.mask)
        return Padded(*(device.send(array, where) for array in arrays))


class Padded(NamedTuple):
    """A batch of token ids, with what is needed to tell the tokens from the padding."""

    ids: Tensor  # (sequences, longest)
    mask: Tensor  # false at the padding, whose ids mean nothing
    # Where the flattened mask is true. Indexing by the mask itself would make the host wait
    # for a GPU to count its tokens.
    positions: Tensor

    @staticmethod
    def of(sequences: Sequence[Ids], where: torch.device | None = None) -> "Padded":
        return PaddedArrays.of(sequences).to(where)

    @property
    def tokens(self) -> int:
        return len(self.positions)

    def without_padding(self, values: Tensor) -> Tensor:
        """Turn (sequences, longest, ...) into (tokens, ...)."""
        return values.flatten(0, 1).index_select(0, self.positions)

    def with_padding(self, values: Tensor) -> Tensor:
        """Turn (tokens,) into (sequences, longest), with zeros at the padding."""
        flat = values.new_zeros(self.ids.numel()).index_copy(0, self.positions, values)
        return flat.view_as(self.ids)
