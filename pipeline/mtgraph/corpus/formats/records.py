"""Takes pairs from records with named, perhaps nested, fields: JSON, Parquet and Hub datasets."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats import headings
from mtgraph.corpus.formats.base import ReadStats
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError

_SURROGATE = re.compile("[\ud800-\udfff]")


def pairs(
    records: Iterable[tuple[int, Any]],
    languages: LanguagePair,
    columns: Sequence[int | str] | None,
    where: str,
    stats: ReadStats,
) -> Iterator[Pair]:
    """Reads numbered records. `{"translation": {"en": ...}}` has the field `translation.en`."""

    @functools.lru_cache(maxsize=256)
    def locate(keys: tuple[str, ...]) -> tuple[int, int] | None:
        if not columns:
            return headings.find(keys, languages)
        inner = [key.removeprefix("translation.") for key in keys]
        return headings.named(keys, columns) or headings.named(inner, columns)

    first_without, any_with = None, False
    for number, value in records:
        if not isinstance(value, Mapping):
            raise DataError(f"{where}:{number}: expected an object with named fields")
        fields = dict(_flattened(value))
        try:
            found = locate(tuple(fields))
        except headings.HeadingError as error:
            found, first_without = None, first_without or f"{where}:{number}: {error}"
        if not found:
            first_without = first_without or f"{where}:{number}: its fields are {', '.join(fields)}"
            stats.skipped["one-side-missing"] += 1
            continue
        any_with, values = True, list(fields.values())
        src, trg = (_text(values[index], f"{where}:{number}") for index in found)
        if src.strip() and trg.strip():
            yield src, trg
        else:
            stats.skipped["one-side-missing"] += 1
    if first_without and not any_with:
        raise DataError(f"{first_without}; name the source's and the target's in `columns`")


def _flattened(value: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, inner in value.items():
        if isinstance(inner, Mapping):
            yield from _flattened(inner, f"{prefix}{key}.")
        else:
            yield prefix + key, inner


def _text(value: object, where: str) -> str:
    if isinstance(value, list | bytes | bool):
        raise DataError(f"{where}: expected text, found {type(value).__name__}")
    text = "" if value is None else str(value)
    if _SURROGATE.search(text):
        raise DataError(f"{where}: the text holds half of a surrogate pair")
    return text
