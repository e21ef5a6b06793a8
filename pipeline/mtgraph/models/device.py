"""Puts torch on the resources that a task was given."""

import contextlib
import ctypes
import platform
from collections.abc import Iterator

import numpy as np
import torch

from mtgraph.errors import MtgraphError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def claim(threads: int, gpus: int) -> torch.device:
    torch.set_num_threads(threads)
    if not gpus:
        _keep_freed_memory()
        torch.set_flush_denormal(True)  # products with such numbers take a hundred times as long
        return torch.device("cpu")
    if (found := torch.cuda.device_count()) < gpus:
        raise MtgraphError(
            f"this task was given {gpus} GPU(s), but torch {torch.__version__} can use {found}. "
            "Install a CUDA build of torch that fits the driver, "
            "or set `resources.gpus: 0` to train on the CPU."
        )
    return torch.device("cuda")


@contextlib.contextmanager
def borrowed() -> Iterator[None]:
    """Undoes what `claim` does to the arithmetic of a process that is someone else's."""
    threads, flushes = torch.get_num_threads(), not torch.tensor(1e-30) * 1e-10
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(flushes)


def has_fast_bfloat16(where: torch.device) -> bool:
    return where.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def seed(where: torch.device, *numbers: int) -> None:
    """Seeds only the generator that this device draws from, which is cheap enough for a loop."""
    generator = torch.default_generator
    if where.type == "cuda":
        generator = torch.cuda.default_generators[where.index]
    generator.manual_seed(int(np.random.SeedSequence(numbers).generate_state(1)[0]))


def is_out_of_memory(error: Exception) -> bool:
    # On a CPU, torch raises a plain RuntimeError.
    says_so = "allocate memory" in str(error)
    return says_so or isinstance(error, torch.OutOfMemoryError | MemoryError)


def _keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel, and each batch pays to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        libc.mallopt(_M_MMAP_MAX, 0)
