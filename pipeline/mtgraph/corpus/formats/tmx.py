"""Translation memories in TMX, with any number of languages."""

from collections.abc import Iterator

from mtgraph.corpus import places
from mtgraph.corpus.formats import markup, xml_units
from mtgraph.corpus.formats.base import OtherLanguagesError, Source
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError
from mtgraph.text import languages


def read(source: Source) -> Iterator[Pair]:
    wanted = source.languages.src, source.languages.trg
    skipped = source.stats.skipped
    seen: set[str] = set()
    has_both_languages = False
    for line, unit, _ in xml_units.units(source.path, source.reading.encoding, ["tu"], skipped):
        segments = {
            variant.get("xml:lang") or variant.get("lang", ""): segment
            for variant in reversed(unit.findall("tuv"))
            if (segment := variant.find("seg")) is not None
        }
        seen.update(segments)
        try:
            src, trg = languages.choose_each(wanted, tuple(segments))
        except languages.AmbiguousError as error:
            raise DataError(f"{source.path}:{line}: {error}") from None
        if not src or not trg or src == trg:
            skipped["one-side-missing"] += 1
            continue
        has_both_languages = True
        try:
            yield places.at(line, markup.pair(segments[src], segments[trg], {}))
        except markup.SkippedError as error:
            # A memory has no direction, so neither side is the untranslated one.
            skipped["one-side-missing" if str(error) == "untranslated" else str(error)] += 1
    if not has_both_languages:
        found = f"its languages are {', '.join(sorted(seen))}" if seen else "it has no units"
        raise OtherLanguagesError(
            f"{source.path} has no pair of {wanted[0]} and {wanted[1]}; {found}"
        )
