"""Fetches a model from the Hugging Face Hub."""

import shutil
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors

from mtgraph.errors import DataError, TransientError

PICKLES = ["*.bin", "*.pt", "*.pth", "*.pkl", "*.ckpt", "*.joblib"]
OTHER_FRAMEWORKS = ["*.h5", "*.msgpack", "*.ot", "*.onnx", "onnx/*", "openvino/*"]


def fetch(name: str, revision: str | None, folder: Path, leave_out: list[str]) -> str:
    """Returns the commit that was fetched. `leave_out` holds patterns of file names."""
    try:
        snapshot = huggingface_hub.snapshot_download(
            name, revision=revision, ignore_patterns=leave_out
        )
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        at = f" at revision {revision}" if revision else ""
        raise DataError(f"the Hub has no model {name}{at}; a private one needs HF_TOKEN") from None
    except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError, OSError) as error:
        raise TransientError(f"cannot fetch {name} from the Hub: {error}") from None
    copy(Path(snapshot), folder, leave_out)
    return Path(snapshot).name


def copy(model: Path, folder: Path, leave_out: list[str]) -> None:
    patterns = (pattern.removesuffix("/*") for pattern in leave_out)
    shutil.copytree(model, folder, ignore=shutil.ignore_patterns(*patterns), dirs_exist_ok=True)
