"""Packs the samples without a trace of the machine that made them, and unpacks them again."""

import io
import lzma
import re
import tarfile
import zipfile
from pathlib import Path

import zstandard

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/project.json"))
# Stands in logs and records for the folder in which the samples were made.
PROJECT_MARK = b"@PROJECT@"
_ABSOLUTE_PATH = re.compile(
    rb"(?<![\w.<@-])/(?:home|Users|root|tmp|var|usr|opt|mnt|srv|work|builds|private)/[\w./-]*"
)


def pack(folder, archive):
    """One solid archive, in which the copies of a model take its room only once."""
    with tarfile.open(archive, "w:xz", preset=9) as packed:
        for path in sorted(folder.iterdir()):
            packed.add(path, path.name, filter=_without_owner)


def unpack(archive, folder):
    with tarfile.open(archive) as packed:
        packed.extractall(folder, filter="data")
    for path in filter(Path.is_file, folder.rglob("*")):
        if PROJECT_MARK in (content := path.read_bytes()):
            path.write_bytes(content.replace(PROJECT_MARK, bytes(folder)))


def remove_owners(archive):
    """Rewrites a `.tar.zst` without the name of the user who wrote it."""
    written = io.BytesIO()
    with (
        tarfile.open(fileobj=io.BytesIO(_decompressed(archive.read_bytes()))) as original,
        tarfile.open(fileobj=written, mode="w") as rewritten,
    ):
        for member in original:
            rewritten.addfile(_without_owner(member), original.extractfile(member))
    archive.write_bytes(zstandard.compress(written.getvalue()))


def traces(folder, names=()):
    """Lists the absolute paths, file owners and given names in a folder, however deeply packed."""
    patterns = [re.escape(name).encode() for name in names]
    found = []
    for path in filter(Path.is_file, sorted(folder.rglob("*"))):
        for where, content, owner in _contents(str(path.relative_to(folder)), path.read_bytes()):
            found += [f"{where}: {match.decode()}" for match in _ABSOLUTE_PATH.findall(content)]
            if owner:
                found.append(f"{where}: belongs to {owner}")
            if b"\0" not in content:  # in weights, a short name would occur by chance
                found += [
                    f"{where}: {pattern.decode()}"
                    for pattern in patterns
                    if re.search(rb"(?<![\w+/:-])%s(?![\w+/:-])" % pattern, content)
                ]
    return found


def _contents(name, content, owner=""):
    """Yields the name, bytes and owner of a file, and of each file that is packed in it."""
    if name.endswith(".xz"):
        yield from _contents(name.removesuffix(".xz"), lzma.decompress(content), owner)
    elif name.endswith(".zst"):
        yield from _contents(name.removesuffix(".zst"), _decompressed(content), owner)
    elif name.endswith(".tar"):
        yield name, b"", owner
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            for member in archive:
                inner = archive.extractfile(member).read() if member.isfile() else b""
                where = f"{name}/{member.name}"
                yield where, f"{member.name} {member.linkname}".encode(), ""
                yield from _contents(where, inner, member.uname or member.gname)
    elif name.endswith((".zip", ".npz")):
        yield name, b"", owner
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from _contents(f"{name}/{member}", archive.read(member))
    else:
        yield name, content, owner


def _decompressed(content):
    return zstandard.ZstdDecompressor().stream_reader(content, read_across_frames=True).read()


def _without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member
