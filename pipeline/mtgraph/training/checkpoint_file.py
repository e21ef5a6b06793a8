"""Reads and writes a checkpoint: tensors and one record, atomically and without pickle."""

import os
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
import safetensors.torch
import torch
import xxhash
from torch import Tensor

T = TypeVar("T")
Tensors = dict[str, Tensor]

_PER_RUN = 20
_MOST_SECONDS_BETWEEN = 600


class Schedule:
    """Decides when the next checkpoint is due. `total` is the whole work, in any unit."""

    def __init__(self, total: int, done: int = 0) -> None:
        self._interval = total / _PER_RUN
        self.restart(done)

    def restart(self, done: int) -> None:
        self._done, self._moment = done, time.monotonic()

    def is_due(self, done: int) -> bool:
        is_late = time.monotonic() - self._moment >= _MOST_SECONDS_BETWEEN
        return is_late or done - self._done >= self._interval


def save(path: Path, record: object, groups: Mapping[str, Mapping[str, Tensor]]) -> None:
    tensors = {
        f"{group}/{name}": tensor.detach().cpu().contiguous()
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    encoded = bytearray(msgspec.msgpack.encode(record))
    tensors["record"] = torch.frombuffer(encoded, dtype=torch.uint8)
    tensors["checksum"] = _checksum(tensors)
    draft = path.with_suffix(".draft")
    try:
        safetensors.torch.save_file(tensors, draft)
    except safetensors.SafetensorError as error:
        raise OSError(f"cannot write the checkpoint {draft}: {error}") from None
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def load(path: Path, kind: type[T]) -> tuple[T, dict[str, Tensors]] | None:
    """Return the record and the groups of tensors, or None if the file is missing or damaged."""
    try:
        tensors = safetensors.torch.load_file(path)
    except (FileNotFoundError, safetensors.SafetensorError):
        return None
    if tensors.pop("checksum", torch.empty(0)).tolist() != _checksum(tensors).tolist():
        return None
    record = msgspec.msgpack.decode(tensors.pop("record").numpy().data, type=kind)
    groups: dict[str, Tensors] = defaultdict(dict)
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups[group][name] = tensor.clone()  # off the mapped file, and aligned as before
    return record, groups


def _checksum(tensors: Tensors) -> Tensor:
    """Hash the tensors, since safetensors would not notice that they were altered."""
    hashed = xxhash.xxh3_128()
    for name, tensor in sorted(tensors.items()):
        hashed.update(f"{name} {tensor.dtype} {tensor.shape}".encode())
        hashed.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return torch.tensor(list(hashed.digest()), dtype=torch.uint8)


def optimizer_tensors(optimizer: torch.optim.Optimizer) -> Tensors:
    state = optimizer.state_dict()["state"]
    return {f"{index}/{part}": t for index, parts in state.items() for part, t in parts.items()}


def restore_optimizer(optimizer: torch.optim.Optimizer, tensors: Tensors) -> None:
    state: dict[int, Tensors] = defaultdict(dict)
    for key, tensor in tensors.items():
        index, part = key.split("/")
        state[int(index)][part] = tensor
    optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(state)})


def copied(tensors: Mapping[str, Tensor]) -> Tensors:
    return {name: tensor.detach().to("cpu", copy=True) for name, tensor in tensors.items()}


@torch.no_grad()
def assign(targets: Mapping[str, Tensor], values: Mapping[str, Tensor]) -> None:
    for name, target in targets.items():
        target.copy_(values[name])
