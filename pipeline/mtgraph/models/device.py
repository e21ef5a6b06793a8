"""Puts torch on the resources that a task was given."""

import ctypes
import platform

import torch

from mtgraph.errors import MtgraphError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def claim(threads: int, gpus: int) -> torch.device:
    torch.set_num_threads(threads)
    if not gpus:
        _keep_freed_memory()
        return torch.device("cpu")
    if (found := torch.cuda.device_count()) < gpus:
        raise MtgraphError(
            f"this task was given {gpus} GPU(s), but torch {torch.__version__} can use {found}. "
            "Install a CUDA build of torch that fits the driver, "
            "or set `resources.gpus: 0` to train on the CPU."
        )
    return torch.device("cuda")


def _keep_freed_memory() -> None:
    """glibc hands large blocks back to the kernel, and each batch pays to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        libc.mallopt(_M_MMAP_MAX, 0)
