"""Decides which files are translated, and where each translation goes."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mtgraph.documents import formats, paths
from mtgraph.errors import UsageError
from mtgraph.text.wording import counted

STDOUT = "-"
_MOST_NAMED = 3


@dataclass(frozen=True)
class Destination:
    output: str | None = None  # as it was typed, since a final slash makes it a folder
    in_place: bool = False
    overwrite: bool = False
    update: bool = False


class Item(NamedTuple):
    source: Path
    output: Path | None  # None for stdout
    is_named: bool  # on the command line, and not just found in a folder


def check(inputs: Sequence[Path], destination: Destination) -> None:
    """Refuse what is wrong whatever the model, since that takes a while to load."""
    if destination.in_place + destination.overwrite + destination.update > 1:
        raise UsageError("give only one of --in-place, --overwrite and --update")
    if destination.in_place and destination.output:
        raise UsageError("give either --in-place or --output")
    if not inputs and destination != Destination():
        raise UsageError("--output, --in-place, --overwrite and --update need a FILE or a folder")
    if destination.output == STDOUT and (len(inputs) > 1 or inputs[0].is_dir()):
        raise UsageError("only one file can go to stdout")
    for path in inputs:
        if not path.exists():
            raise UsageError(f"{path}: no such file or folder")
        if not path.is_dir() and (cause := _why_not(path, destination)):
            raise UsageError(f"{path}: {cause}")


def items(
    inputs: Sequence[Path], destination: Destination, src: str, trg: str, notes: list[str]
) -> list[Item]:
    """Return the work, and add to `notes` what is skipped."""
    found: list[Item] = []
    output = Path(destination.output) if destination.output else None
    is_folder = output and (
        output.is_dir() or len(inputs) > 1 or str(destination.output)[-1] == "/"
    )
    for path in dict.fromkeys(inputs):
        if path.is_dir():
            root = output / path.resolve().name if output and len(inputs) > 1 else output
            found += _in_folder(path, root, destination, src, trg, notes)
        elif destination.in_place or destination.output == STDOUT:
            found.append(Item(path, path if destination.in_place else None, True))
        elif output:
            name = paths.renamed(path.stem, src, trg) + _suffix(path)
            found.append(Item(path, output / name if is_folder else output, True))
        else:
            name = paths.beside(path.stem, src, trg) + _suffix(path)
            found.append(Item(path, path.with_name(name), True))
    if not destination.in_place:
        _check_outputs(found, destination)
    return found


def _in_folder(
    folder: Path, root: Path | None, destination: Destination, src: str, trg: str, notes: list[str]
) -> Iterator[Item]:
    if not root:
        named = folder.resolve() if folder.name in ("", "..") else folder
        root = named.parent / paths.beside(named.name, src, trg)
    skipped: dict[str, list[Path]] = {}
    for path in _files(folder, root):
        relative = path.relative_to(folder)
        names = [*relative.parent.parts, relative.stem]
        if cause := _why_not(path, destination) or _other_language(path, folder, src, trg):
            skipped.setdefault(cause, []).append(path)
        elif destination.in_place:
            yield Item(path, path, False)
        else:
            *folders, stem = (paths.renamed(name, src, trg) for name in names)
            yield Item(path, root.joinpath(*folders, stem + _suffix(path)), False)
    for cause, files in skipped.items():
        listed = ", ".join(map(str, files[:_MOST_NAMED])) + (", ..." if files[_MOST_NAMED:] else "")
        notes.append(f"skipped {counted(len(files), 'file')} ({listed}): {cause}")


def _files(folder: Path, output: Path) -> Iterator[Path]:
    """Leave out hidden files, packages of npm, links to folders, and the output's own folder."""
    with os.scandir(folder) as entries:
        listed = sorted(entries, key=lambda entry: entry.name)
    for entry in listed:
        path = folder / entry.name
        if entry.name.startswith(".") or entry.name == "node_modules":
            continue
        if not entry.is_dir(follow_symlinks=False):
            yield path
        elif path.resolve() != output.resolve():
            yield from _files(path, output)


def _why_not(path: Path, destination: Destination) -> str | None:
    suffix = path.suffix.lower()
    if not path.is_file():
        return "not a regular file"
    if suffix not in formats.SUFFIXES:
        return f"unknown format; these are taken: {' '.join(formats.SUFFIXES)}"
    if destination.in_place and (suffix == ".pot" or not formats.is_bilingual(path)):
        return "--in-place is only for .po and XLIFF files, which hold both languages"
    return None


def _other_language(path: Path, folder: Path, src: str, trg: str) -> str | None:
    """A file with one language is skipped if it is named like `fr.json` or `fr/common.json`.

    Many a name is a language's too, as in `my_id.md`. So it must be the target's, or stand beside
    a name that has the source's in its place.
    """
    if formats.is_bilingual(path):
        return None
    named = [(path, path.stem), *((p, p.name) for p in path.parents if folder in p.parents)]
    for place, name in named:
        if not (tag := paths.language_of(name)) or paths.is_in(src, tag):
            continue
        others = (other.stem if place is path else other.name for other in place.parent.iterdir())
        if paths.is_in(trg, tag) or any(
            other == name.removesuffix(tag)[:-1] or paths.is_in(src, paths.language_of(other))
            for other in others
        ):
            return f"named for another language than {src}"
    return None


def _suffix(path: Path) -> str:
    return ".po" if path.suffix.lower() == ".pot" else path.suffix


def _check_outputs(found: list[Item], destination: Destination) -> None:
    sources = {item.source.resolve() for item in found}
    taken: dict[Path, Path] = {}
    for source, output, _ in found:
        if output is None:
            continue
        if (resolved := output.resolve()) in sources:
            advice = "choose another --output, or give --in-place for .po and XLIFF files"
            raise UsageError(f"{output} is an input, and would be replaced; {advice}")
        if resolved in taken:
            raise UsageError(f"both {taken[resolved]} and {source} would be written to {output}")
        taken[resolved] = source
        if output.exists() and not output.is_file():
            raise UsageError(f"{output} exists, and is not a regular file")
        if output.exists() and not (destination.overwrite or destination.update):
            raise UsageError(
                f"{output} exists; give --update to keep its translations, or --overwrite"
            )
