"""Translation memories in TMX, with any number of languages."""

from collections.abc import Iterator

from mtgraph.corpus.formats import markup
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError
from mtgraph.text import languages


def read(source: Source) -> Iterator[Pair]:
    wanted = source.languages.src, source.languages.trg
    seen: set[str] = set()
    any_pair = False
    for line, unit, _ in markup.units(source.path, source.reading.encoding, ["tu"]):
        segments = {
            variant.get("xml:lang") or variant.get("lang", ""): segment
            for variant in reversed(unit.findall("tuv"))
            if (segment := variant.find("seg")) is not None
        }
        seen.update(segments)
        try:
            src, trg = (languages.choose(language, segments) for language in wanted)
        except languages.AmbiguousError as error:
            raise DataError(f"{source.path}:{line}: {error}") from None
        pair = [markup.flattened(segments[tag]) for tag in dict.fromkeys([src, trg]) if tag]
        if len(pair) == 2 and all(side.strip() for side in pair):
            any_pair = True
            yield pair[0], pair[1]
        else:
            source.stats.skipped["one-side-missing"] += 1
    if not any_pair:
        found = f"its languages are {', '.join(sorted(seen))}" if seen else "it has no units"
        raise DataError(f"{source.path} has no pair of {wanted[0]} and {wanted[1]}; {found}")
