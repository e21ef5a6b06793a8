"""Reads the files that are named on the command line, outside any config."""

import re
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from pathlib import Path

from mtgraph.config import file_names, registry
from mtgraph.config.sections.datasets import Reading
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats.base import Format, ReadStats, Source
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError, UsageError
from mtgraph.inference.memory import Memory
from mtgraph.plan import unreadable
from mtgraph.text.glossary import Glossary


def read_memory(
    paths: Sequence[Path], languages: LanguagePair, scratch: Path, notes: list[str]
) -> Memory:
    """Read the files into one memory, and add to `notes` what was skipped."""
    memory = Memory()
    _read_into(memory.add, paths, languages, scratch, notes)
    return memory


def read_glossary(
    paths: Sequence[Path], languages: LanguagePair, scratch: Path, notes: list[str]
) -> Glossary | None:
    """Read the files into one glossary, if there are any, and add to `notes` what was skipped."""
    glossary = Glossary(languages.src, languages.trg)
    _read_into(glossary.add, paths, languages, scratch, notes)
    return glossary if paths else None


def _read_into(
    add: Callable[[str, str], bool],
    paths: Sequence[Path],
    languages: LanguagePair,
    scratch: Path,
    notes: list[str],
) -> None:
    for path in paths:
        stats = ReadStats()
        try:
            count = sum(add(*pair) for pair in read_pairs(path, languages, scratch, stats))
        except DataError as error:
            raise _without_advice_on_keys(error, languages) from None
        skipped = ", ".join(f"{number:,} {why}" for why, number in stats.skipped.items())
        if not count:
            cause = f" (skipped: {skipped})" if skipped else ""
            raise DataError(f"{path}: no pairs of {languages.src} and {languages.trg}{cause}")
        if skipped:
            first = "; ".join(f"the first {why} is {at}" for why, at in stats.first_skipped.items())
            notes.append(f"{path}: skipped {skipped}" + (f" ({first})" if first else ""))
        if stats.is_by_position:
            notes.append(
                f"{path} has no headings that name {languages.src} and {languages.trg}, so each "
                f"row is taken as a pair, with {languages.src} first"
            )


def _without_advice_on_keys(error: DataError, languages: LanguagePair) -> DataError:
    """A reader's advice names keys of a dataset, which a command has not."""
    headings = f"; give its columns the headings {languages.src} and {languages.trg}"
    message = re.sub(r"; (say which|set `columns).*", headings, str(error))
    message = re.sub(r", or give the dataset its `encoding`.*", ' (in Excel, "CSV UTF-8")', message)
    return type(error)(message)


def read_pairs(
    path: Path, languages: LanguagePair, scratch: Path, stats: ReadStats
) -> Iterator[Pair]:
    """The file's name tells its format, as for a dataset. Without a known suffix it is TSV."""
    try:
        path.open("rb").close()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    name = file_names.format_of(path.name) or "tsv"
    if problem := unreadable.by_content(path, name, False, languages.src):
        raise UsageError(problem)
    format_: Format = import_module(registry.FORMATS[name].module)
    return format_.read(Source({"pairs": path}, languages, Reading(), scratch, stats))
