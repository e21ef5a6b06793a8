"""Fetches a model from the Hugging Face Hub."""

import contextlib
import shutil
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from mtgraph.errors import DataError, TransientError

PICKLES = ["*.bin", "*.pt", "*.pth", "*.pkl", "*.ckpt", "*.joblib"]
OTHER_FRAMEWORKS = ["*.h5", "*.msgpack", "*.ot", "*.onnx", "onnx/*", "openvino/*"]

_PICKLED_WEIGHTS = "*pytorch_model*.bin"
_SAFETENSORS = ["*.safetensors", "*.safetensors.index.json"]
_CONVERTER = "SFconvertbot"  # Hugging Face's own account, and the only one that transformers trusts


def is_name(text: str) -> bool:
    """Tells a name such as `google-t5/t5-small` from a path such as `/models/t5` or `../t5`."""
    try:
        validate_repo_id(text)
    except errors.HFValidationError:
        return False
    return True


def fetch(
    name: str,
    revision: str | None,
    folder: Path,
    leave_out: list[str],
    only: list[str] | None = None,
) -> str:
    """Returns the commit that was fetched. `leave_out` and `only` hold patterns of file names."""
    with _asking_for(name, revision):
        snapshot = huggingface_hub.snapshot_download(
            name, revision=revision, ignore_patterns=leave_out, allow_patterns=only
        )
    # The snapshot is a folder of the Hub's cache, and may hold more than was asked for just now.
    files = [path for path in Path(snapshot).rglob("*") if path.is_file()]
    folder.mkdir(parents=True, exist_ok=True)
    for path in files:
        relative = path.relative_to(snapshot)
        if not _matches(relative, leave_out) and (only is None or _matches(relative, only)):
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / relative)
    return Path(snapshot).name


def add_converted_weights(name: str, commit: str, folder: Path) -> str | None:
    """Adds safetensors to the folder of a fetched model that has only pickled weights.

    Hugging Face converts such a model in a pull request, which its owner often never merges. Only
    the weights are taken from there, and only if they were made from the same pickles as `commit`
    has. Returns the commit of the conversion, or None if none is needed or none exists.
    """
    if any(folder.glob("*.safetensors")):
        return None
    with _asking_for(name, commit):
        conversion = _conversion_of(name, commit)
    return conversion and fetch(name, conversion, folder, [], only=_SAFETENSORS)


def copy(model: Path, folder: Path, leave_out: list[str]) -> None:
    patterns = (pattern.removesuffix("/*") for pattern in leave_out)
    shutil.copytree(model, folder, ignore=shutil.ignore_patterns(*patterns), dirs_exist_ok=True)


def _conversion_of(name: str, commit: str) -> str | None:
    api = huggingface_hub.HfApi()

    def pickles_at(revision: str) -> dict[str, str]:
        files = api.list_repo_tree(name, revision=revision, recursive=True)
        return {
            file.path: file.blob_id
            for file in files
            if isinstance(file, RepoFile) and fnmatch(file.path, _PICKLED_WEIGHTS)
        }

    if not (pickles := pickles_at(commit)):
        return None
    requests = api.get_repo_discussions(name, author=_CONVERTER, discussion_type="pull_request")
    # The oldest comes first, so that a pinned model is not changed by a later conversion.
    for request in sorted(requests, key=lambda request: request.num):
        if request.author == _CONVERTER and request.git_reference:
            try:
                head = api.model_info(name, revision=request.git_reference)
            except errors.RevisionNotFoundError:  # an owner can delete that of a closed request
                continue
            files = [Path(file.rfilename) for file in head.siblings or []]
            is_converted = any(_matches(file, _SAFETENSORS) for file in files)
            if head.sha and is_converted and pickles_at(head.sha) == pickles:
                return head.sha
    return None


def _matches(path: Path, patterns: list[str]) -> bool:
    return any(fnmatch(path.as_posix(), pattern) for pattern in patterns)


@contextlib.contextmanager
def _asking_for(name: str, revision: str | None) -> Iterator[None]:
    try:
        yield
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        at = f" at revision {revision}" if revision else ""
        raise DataError(f"the Hub has no model {name}{at}; a private one needs HF_TOKEN") from None
    # HTTPError is that of whichever HTTP client this version of the library uses.
    except (errors.HTTPError, OSError) as error:  # type: ignore[attr-defined]
        raise TransientError(f"cannot fetch {name} from the Hub: {error}") from None
