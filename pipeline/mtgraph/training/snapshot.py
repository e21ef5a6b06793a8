"""A checkpoint file: named groups of tensors and one record, replaced in one step. No pickle."""

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
import safetensors.torch
import torch
from torch import Tensor

T = TypeVar("T")
Tensors = dict[str, Tensor]


def save(path: Path, record: object, groups: Mapping[str, Mapping[str, Tensor]]) -> None:
    tensors = {
        f"{group}/{name}": tensor.detach().contiguous()
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    encoded = bytearray(msgspec.msgpack.encode(record))
    tensors["record"] = torch.frombuffer(encoded, dtype=torch.uint8)
    draft = path.with_suffix(".draft")
    try:
        safetensors.torch.save_file(tensors, draft)
    except safetensors.SafetensorError as error:
        raise OSError(f"cannot write the checkpoint {draft}: {error}") from None
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def load(path: Path, kind: type[T]) -> tuple[T, dict[str, Tensors]] | None:
    """Nothing, if there is no file or a damaged one."""
    try:
        tensors = safetensors.torch.load_file(path)
        record = msgspec.msgpack.decode(tensors.pop("record").numpy().data, type=kind)
    except (FileNotFoundError, safetensors.SafetensorError, msgspec.DecodeError):
        return None
    groups: dict[str, Tensors] = defaultdict(dict)
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups[group][name] = tensor.clone()  # off the mapped file, and aligned as before
    return record, groups


def of_optimizer(optimizer: torch.optim.Optimizer) -> Tensors:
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
