"""Runs one function in a process for each GPU, as a `torch.distributed` group on this machine."""

import functools
import os
import pickle
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor
from torch.multiprocessing.spawn import ProcessException, start_processes

from mtgraph.errors import MtgraphError

T = TypeVar("T")

_SECONDS_TO_RESCUE = 30  # after one rank has failed, for rank 0 to save the best model so far


def run(function: Callable[[], T], count: int, on_gpus: bool) -> T:
    """Run the function in `count` processes, and return rank 0's result. A failure stops all."""
    if count == 1:
        return function()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        try:
            arguments = function, count, on_gpus, folder
            processes = start_processes(_as_rank, arguments, count, join=False)  # type: ignore[no-untyped-call]
            while not processes.join(grace_period=_SECONDS_TO_RESCUE):
                pass
        except ProcessException as failure:
            if told := sorted(folder.glob("error-*")):
                raise MtgraphError(told[0].read_text(encoding="utf-8")) from None
            raise MtgraphError(f"rank {failure.error_index} failed: {failure}") from None
        result: T = pickle.loads((folder / "result").read_bytes())
        return result


def _as_rank(
    rank: int, function: Callable[[], object], count: int, on_gpus: bool, folder: Path
) -> None:
    os.environ["LOCAL_RANK"] = str(rank)  # tells Lightning that the processes are there already
    for library in ("GLOO", "NCCL"):
        os.environ.setdefault(f"{library}_SOCKET_IFNAME", "lo")
    if on_gpus:
        torch.cuda.set_device(rank)
    meeting = f"file://{folder / 'store'}"
    dist.init_process_group("nccl" if on_gpus else "gloo", meeting, rank=rank, world_size=count)
    try:
        result = function()
    except MtgraphError as error:
        (folder / f"error-{rank}").write_text(str(error), encoding="utf-8")
        raise
    if rank == 0:
        (folder / "result").write_bytes(pickle.dumps(result))
    dist.destroy_process_group()


def own() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def count() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def summed(tensor: Tensor) -> Tensor:
    if count() > 1:
        dist.all_reduce(tensor := tensor.clone())
    return tensor


def sum_gradients(parameters: list[torch.nn.Parameter]) -> None:
    """Sum gradients over the ranks, including any rank that had no batch and so has none."""
    if count() > 1:
        for parameter in parameters:
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
            dist.all_reduce(parameter.grad)


def map_rows(function: Callable[[Tensor], Tensor], rows: Tensor) -> Tensor:
    """Apply a function to a tensor that all ranks hold, each computing only its share of rows."""
    if count() == 1:
        return function(rows)
    filler = rows.new_zeros(-len(rows) % count(), *rows.shape[1:])
    result = torch.cat([rows, filler])
    shares = list(result.chunk(count()))
    dist.all_gather(shares, function(shares[own()]).contiguous())
    return result[: len(rows)]


def gathered(value: T) -> list[T]:
    """Return every rank's value in rank order. The exchange does not use the GPUs."""
    values: list[Any] = [value] * count()
    if len(values) > 1:
        dist.all_gather_object(values, value, _on_hosts(dist.group.WORLD))
    return values


@functools.cache
def _on_hosts(world: dist.ProcessGroup) -> Any:
    return world if dist.get_backend(world) == "gloo" else dist.new_group(backend="gloo")
