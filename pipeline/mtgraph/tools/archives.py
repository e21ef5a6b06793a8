"""Unpacks archives from outside, which may neither leave their folder nor expand without limit."""

import tarfile
import zipfile
import zlib
from pathlib import Path

from mtgraph.errors import DataError

MOST_EXPANSION = 500  # times the archive's size; text compresses about tenfold at best
_ALWAYS_ALLOWED_BYTES = 64 << 20


def largest_expansion(archive: Path) -> int:
    return max(_ALWAYS_ALLOWED_BYTES, MOST_EXPANSION * archive.stat().st_size)


def open_zip(archive: Path, name: str) -> zipfile.ZipFile:
    """Opens an archive that errors call `name`. No member can be read beyond its stated size."""
    try:
        opened = zipfile.ZipFile(archive)
    except zipfile.BadZipFile:
        raise DataError(f"{name}: not a zip archive, or one that was cut off") from None
    if sum(member.file_size for member in opened.infolist()) > largest_expansion(archive):
        opened.close()
        raise _too_large(name)
    return opened


def extract(archive: Path, folder: Path, name: str) -> None:
    if zipfile.is_zipfile(archive):
        with open_zip(archive, name) as opened:
            opened.extractall(folder)  # which drops `..` and a leading slash
    else:
        _walk_tar(archive, folder, name, unpack=True)


def check(path: Path, name: str) -> None:
    """Refuses an unsafe archive that another library would unpack. Other files pass."""
    if zipfile.is_zipfile(path):
        open_zip(path, name).close()
    elif tarfile.is_tarfile(path):
        _walk_tar(path, path.parent, name, unpack=False)


def _walk_tar(archive: Path, folder: Path, name: str, unpack: bool) -> None:
    allowed = largest_expansion(archive)
    try:
        with tarfile.open(archive, "r|*") as members:
            for member in members:
                allowed -= member.size
                if allowed < 0:
                    raise _too_large(name)
                tarfile.data_filter(member, str(folder))
                if unpack:
                    members.extract(member, folder, filter="data")
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise DataError(f"{name}: not a tar archive that can be unpacked safely: {error}") from None


def _too_large(name: str) -> DataError:
    return DataError(f"{name} expands more than {MOST_EXPANSION} times")
