"""Turns a step's outputs into artifacts and back: files as they are, and folders as archives."""

import re
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path

import zstandard

from mtgraph import digest
from mtgraph.errors import MtgraphError, TransientError
from mtgraph.store import manifest, packing
from mtgraph.store.manifest import Manifest

Download = Callable[[str, Path], None]  # an artifact's name, and where to put it


def pack_folders(outputs: Path) -> None:
    for folder in [path for path in outputs.iterdir() if path.is_dir()]:
        packing.pack(folder, folder.name, Path(f"{folder}{packing.SUFFIX}"))
        shutil.rmtree(folder)


class TaskOutputs:
    """The outputs of another task, fetched into `folder` as they are asked for."""

    def __init__(self, label: str, download: Download, folder: Path) -> None:
        self._label = label
        self._download = download
        self._folder = folder
        folder.mkdir(parents=True)
        download(manifest.FILE_NAME, folder / manifest.FILE_NAME)
        self.manifest: Manifest = manifest.read(folder / manifest.FILE_NAME)

    def fetch(self, path: str) -> Path:
        files = self.manifest.under(path)
        if not files:
            raise MtgraphError(f"{self._label} left no {path}")
        top, _, _ = path.partition("/")
        if top in files:
            self._download(top, self._folder / top)
        elif not (self._folder / top).exists():
            self._unpack(top + packing.SUFFIX)
        for name, file in files.items():
            if digest.of_file(self._folder / name) != file.sha256:
                raise TransientError(f"{name} from {self._label} arrived damaged")
        return self._folder / path

    def copy_to(self, outputs: Path) -> None:
        """Download all the artifacts, without unpacking them."""
        for name in {re.sub("/.*", packing.SUFFIX, name) for name in self.manifest.files}:
            self._download(name, outputs / name)
        self.manifest.write(outputs / manifest.FILE_NAME)

    def _unpack(self, name: str) -> None:
        packed = self._folder / name
        self._download(name, packed)
        try:
            packing.unpack(packed, self._folder)
        except (zstandard.ZstdError, tarfile.ReadError) as error:
            raise TransientError(f"{name} from {self._label} arrived damaged: {error}") from None
        packed.unlink()
