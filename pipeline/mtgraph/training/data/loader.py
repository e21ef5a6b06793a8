"""Reads a rank's shards from the tokenised corpus, and hands them to the model as tensors."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from mtgraph.models import device
from mtgraph.models.padding import Padded, PaddedArrays
from mtgraph.training.data.alignments import Alignments
from mtgraph.training.data.sharding import Shard, Update
from mtgraph.training.data.tokens import TokenizedCorpus

_Arrays = tuple[PaddedArrays, PaddedArrays, NDArray[np.int64] | None, Shard]


class Batch(NamedTuple):
    """The tensors that one rank takes in one forward and backward pass."""

    source: Padded
    target: Padded
    is_filler: bool  # then it only keeps this rank in step with the others, and has no weight
    number: int  # among the update's batches
    update: Update
    links: Tensor | None = None  # for each target token, its source position or `UNALIGNED`


class BatchLoader:
    """Calls `shards` anew for each pass. It is no `DataLoader`, so Lightning does not alter it.

    The workers send arrays through a pipe. Tensors would travel through /dev/shm, which is small
    in a container, and through a socket, whose path must be short.
    """

    def __init__(
        self,
        corpus: TokenizedCorpus,
        shards: Callable[[], Iterator[Shard]],
        where: torch.device,
        workers: int = 0,
        alignments: Alignments | None = None,
    ) -> None:
        self._device = where
        self._loader = DataLoader(
            _PaddedShards(corpus, alignments),
            batch_size=None,
            sampler=_Sampler(shards),
            collate_fn=_unchanged,
            num_workers=workers,
            persistent_workers=workers > 0,
        )

    def __iter__(self) -> Iterator[Batch]:
        for source, target, links, shard in self._loader:
            sides = source.to(self._device), target.to(self._device)
            sent = None if links is None else device.send(links, self._device)
            yield Batch(*sides, not len(shard.rows), shard.number, shard.update, sent)

    def close(self) -> None:
        """Stop the workers, which otherwise live for as long as the trainer refers to them."""
        if (iterator := self._loader._iterator) is not None:
            iterator._shutdown_workers()  # type: ignore[attr-defined]


def is_dead_worker(error: Exception) -> bool:
    return "DataLoader worker" in str(error)


class _PaddedShards(Dataset[_Arrays]):
    def __init__(self, corpus: TokenizedCorpus, alignments: Alignments | None) -> None:
        self._corpus = corpus
        self._alignments = alignments

    def __getitem__(self, shard: Shard) -> _Arrays:
        rows, links = shard.rows.tolist() or [0], None
        sources, targets = zip(*map(self._corpus.pair, rows), strict=True)
        if self._alignments:
            links = np.concatenate([self._alignments.of_pair(row) for row in rows], dtype=np.int64)
        return PaddedArrays.of(sources), PaddedArrays.of(targets), links, shard


class _Sampler:
    def __init__(self, shards: Callable[[], Iterator[Shard]]) -> None:
        self._shards = shards

    def __iter__(self) -> Iterator[Shard]:
        yield from self._shards()


def _unchanged(arrays: object) -> object:
    return arrays
