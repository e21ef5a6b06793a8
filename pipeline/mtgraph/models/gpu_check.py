"""Finds out whether the installed torch can compute on the GPUs, and if not, what to install.

As a program, it tries so many GPUs and prints what is wrong. A run calls it before any task.
"""

import sys
import warnings

import torch

from mtgraph.errors import UsageError

# The oldest Linux driver of each major version, from the CUDA toolkit's release notes.
_OLDEST_DRIVER = {"12": 525, "13": 580}
_OTHERWISE = "or set `resources.gpus: 0` to use the CPU"


def require(gpus: int) -> None:
    """Raise an error unless torch finds so many GPUs, and a kernel runs on the current one."""
    if problem := _problem(gpus):
        raise UsageError(f"torch {torch.__version__} {problem}, {_OTHERWISE}")


def _problem(gpus: int) -> str | None:
    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        return "is a build for CPUs, and cannot use a GPU. Install a CUDA build from pytorch.org"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch warns of the same faults, at length
        try:
            torch.cuda.init()  # type: ignore[no-untyped-call]
        except RuntimeError as error:
            return _driver_problem(error)
        if (found := torch.cuda.device_count()) < gpus:
            return f"finds only {found} of {gpus} GPUs. Check CUDA_VISIBLE_DEVICES"
        try:
            _run_kernels()
        except RuntimeError as error:
            return _kernel_problem(error)
    return None


def _run_kernels() -> None:
    ones = torch.ones(8, 8, device="cuda")
    (ones @ ones).sum().item()


def _driver_problem(error: RuntimeError) -> str:
    cuda = str(torch.version.cuda)
    oldest = _OLDEST_DRIVER.get(cuda.partition(".")[0])
    driver = f"NVIDIA's driver {oldest} or newer" if oldest else "a newer driver of NVIDIA's"
    return (
        f"cannot start CUDA {cuda}: {_first_sentence(error)}. Install {driver}, or a build of "
        "torch from pytorch.org for the CUDA version that `nvidia-smi` shows"
    )


def _kernel_problem(error: RuntimeError) -> str:
    name, (major, minor) = torch.cuda.get_device_name(), torch.cuda.get_device_capability()
    if "no kernel image" not in str(error) and "ARCH_MISMATCH" not in str(error):
        return f"cannot compute on the {name}: {_first_sentence(error)}. See who else is using it"
    built_for = torch.cuda.get_arch_list()
    oldest = min(int("".join(filter(str.isdigit, target))) for target in built_for)
    build = "CUDA 12.6" if 10 * major + minor < oldest else "the newest CUDA"
    return (
        f"has no kernels for the {name}, which is sm_{major}{minor}, but only for "
        f"{', '.join(built_for)}. Install a build of torch for {build} from pytorch.org"
    )


def _first_sentence(error: RuntimeError) -> str:
    return str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")


def main(gpus: int) -> None:
    try:
        require(gpus)
        for index in range(1, gpus):
            with torch.cuda.device(index):
                require(gpus)
    except UsageError as error:
        print(error)
        sys.exit(error.exit_status)


if __name__ == "__main__":
    main(int(sys.argv[1]))
