"""gettext catalogues, `.po` or compiled `.mo`."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

import polib

from mtgraph.corpus import compression
from mtgraph.corpus.formats import direction
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError

Message = tuple[str, str]  # context, and the original text
Catalogue = polib.POFile | polib.MOFile

_COMPILED = (b"\xde\x12\x04\x95", b"\x95\x04\x12\xde")
_CHARSET = re.compile(rb"Content-Type:[^\n]*charset=(?!CHARSET|(?i:utf))([\w-]+)")


def read(source: Source) -> Iterator[Pair]:
    catalogue = load(source.path, source.reading.encoding, source.scratch)
    original, target = (catalogue.metadata.get(key) for key in ("X-Source-Language", "Language"))
    target = target and target.partition("@")[0]
    if not target and not original and source.languages.trg.startswith("en"):
        original = "en"  # as message ids nearly always are
    is_reversed = direction.is_reversed(original, target, source.languages, str(source.path))
    for (_, src), trg in messages(catalogue):
        yield (trg, src) if is_reversed else (src, trg)
    if untranslated := sum(not _is_finished(entry) for entry in catalogue):
        source.stats.skipped["untranslated"] += untranslated


def load(path: Path, encoding: str | None, scratch: Path) -> Catalogue:
    try:
        if (top := compression.head(path, 8192)).startswith(_COMPILED):
            return polib.mofile(str(compression.uncompressed(path, scratch)))
        declared = _CHARSET.search(top)
        lines = read_lines(path, encoding or (declared[1].decode() if declared else None))
        copy = scratch / "catalogue.po"
        copy.write_text("\n".join(line.replace("\r", " ") for line in lines), encoding="utf-8")
        return polib.pofile(str(copy), encoding="utf-8")
    except (LookupError, OSError, ValueError, struct.error) as error:
        line = re.search(r"\(line (\d+)\)", str(error))
        raise DataError(f"{path}{f':{line[1]}' if line else ''}: not a gettext catalogue") from None


def messages(catalogue: Catalogue) -> Iterator[tuple[Message, str]]:
    """Yields each message with its translation. Drafts and obsolete entries are left out."""
    for entry in filter(_is_finished, catalogue):
        context = entry.msgctxt or ""
        context = context.decode(errors="replace") if isinstance(context, bytes) else context
        yield from (((context, original), text) for original, text in _forms(entry) if text)


def _is_finished(entry: polib.POEntry | polib.MOEntry) -> bool:
    is_draft = entry.obsolete or "fuzzy" in getattr(entry, "flags", [])
    return bool(entry.msgid) and not is_draft and any(text for _, text in _forms(entry))


def _forms(entry: polib.POEntry | polib.MOEntry) -> list[tuple[str, str]]:
    if not entry.msgid_plural:
        return [(entry.msgid, entry.msgstr)]
    forms = [text for _, text in sorted(entry.msgstr_plural.items())]
    # With more than two forms, which of them answers to the singular depends on the language.
    originals = {1: [entry.msgid_plural], 2: [entry.msgid, entry.msgid_plural]}
    return list(zip(originals.get(len(forms), []), forms, strict=False))
