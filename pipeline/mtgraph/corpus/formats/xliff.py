"""XLIFF 1.2 and 2. Targets that are marked as still to be translated are left out."""

from collections.abc import Iterator

from mtgraph.corpus.formats import direction, markup
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair

_UNITS = ("trans-unit", "segment")  # in 1.2, and in 2
_NOT_TRANSLATED = ("new", "needs-translation")


def read(source: Source) -> Iterator[Pair]:
    for line, unit, outer in markup.units(source.path, source.reading.encoding, _UNITS):
        original, translation = unit.find("source"), unit.find("target")
        if original is None or translation is None or translation.get("state") in _NOT_TRANSLATED:
            source.stats.skipped["untranslated"] += 1
            continue
        src, trg = markup.flattened(original), markup.flattened(translation)
        if not (src.strip() and trg.strip()) or (outer | unit.attrib).get("translate") == "no":
            source.stats.skipped["untranslated"] += 1
            continue
        is_reversed = direction.is_reversed(
            outer.get("source-language") or outer.get("srcLang"),
            outer.get("target-language") or outer.get("trgLang") or translation.get("xml:lang"),
            source.languages,
            f"{source.path}:{line}",
        )
        yield (trg, src) if is_reversed else (src, trg)
