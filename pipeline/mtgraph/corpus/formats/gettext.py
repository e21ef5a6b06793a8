"""gettext catalogues, `.po` or compiled `.mo`."""

import struct
from collections.abc import Iterator
from pathlib import Path

import polib

from mtgraph.errors import DataError

Message = tuple[str, str]  # context, and the original text


def read(path: Path) -> Iterator[tuple[Message, str]]:
    """Each message with its translation. Drafts and obsolete entries are left out."""
    try:
        catalogue = polib.mofile(str(path)) if path.suffix == ".mo" else polib.pofile(path)
    except (OSError, ValueError, struct.error) as error:
        raise DataError(f"{path.name}: not a gettext catalogue ({error})") from None
    for entry in catalogue:
        if entry.obsolete or "fuzzy" in getattr(entry, "flags", []):
            continue
        for original, translation in _forms(entry):
            if original and translation:
                yield (_text(entry.msgctxt or ""), original), translation


def _text(context: str | bytes) -> str:
    return context.decode(errors="replace") if isinstance(context, bytes) else context


def _forms(entry: polib.POEntry | polib.MOEntry) -> list[tuple[str, str]]:
    if not entry.msgid_plural:
        return [(entry.msgid, entry.msgstr)]
    forms = [text for _, text in sorted(entry.msgstr_plural.items())]
    # With more than two forms, which of them answers to the singular depends on the language.
    originals = {1: [entry.msgid_plural], 2: [entry.msgid, entry.msgid_plural]}
    return list(zip(originals.get(len(forms), []), forms, strict=False))
