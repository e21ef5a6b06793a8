"""`file_FOLDER` and `file_GLOB`: many files as one dataset, in the order of their paths."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from mtgraph.config import file_names
from mtgraph.corpus import locales, places
from mtgraph.corpus.formats import gettext
from mtgraph.corpus.formats.base import OtherLanguagesError, ReadStats, Source
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair
from mtgraph.text import languages

_OTHER_LANGUAGES = "files-for-other-languages"
_ORIGINAL_LANGUAGE = "en"  # of message ids, unless a catalogue says otherwise


def read(request: Request) -> Iterator[Pair]:
    return _Folder(request).pairs()


class _Folder:
    def __init__(self, request: Request) -> None:
        assert request.settings.folder
        self._request, self._folder = request, request.settings.folder
        self._ours = request.settings.src, request.settings.trg
        self._aligned = {
            src.removeprefix("./"): trg.removeprefix("./")
            for src, trg in self._folder.aligned.items()
        }
        targets = set(self._aligned.values())
        self._formats = {
            name: "aligned"
            if name in self._aligned
            else file_names.format_in_folder(name, self._folder.fallback_format)
            for name in sorted(request.files.keys() - targets)
        }
        self._locales = {name: locales.in_path(name, request.settings) for name in self._formats}
        # The catalogues that are one file in several languages, with the language of each.
        self._siblings: dict[tuple[str | None, str], dict[str, locales.PathLocale]]
        self._siblings = defaultdict(dict)
        for name, locale in self._locales.items():
            if locale and self._formats[name] in ("gettext", "xliff"):
                self._siblings[self._formats[name], locale.template][name] = locale
        named = {locale.written for group in self._siblings.values() for locale in group.values()}
        self._is_multilingual = len(named) > 1 or self._folder.has_other_locales

    def pairs(self) -> Iterator[Pair]:
        stats = self._request.stats
        for name in self._formats:
            # A file for other languages counts once, and not with each of its units.
            own, count = ReadStats(), 0
            try:
                for pair in places.within(name, self._pairs_of(name, own)):
                    count += 1
                    yield pair
            except OtherLanguagesError:
                if count:
                    raise
                own = ReadStats()
                own.skip(_OTHER_LANGUAGES, str(self._request.files[name]))
            finally:
                stats.skipped.update(own.skipped)
                stats.first_skipped = own.first_skipped | stats.first_skipped

    def _pairs_of(self, name: str, stats: ReadStats) -> Iterator[Pair]:
        request, format_, locale = self._request, self._formats[name], self._locales[name]
        files = {"pairs": request.files[name]}
        if name in self._aligned:
            files = {"src": request.files[name], "trg": request.files[self._aligned[name]]}
        source = replace(request.source(files), stats=stats)
        if locale:
            source = replace(source, path_language=locale.language)
        if self._has_a_better_sibling(name):
            raise OtherLanguagesError(name)
        if format_ == "gettext":
            return self._catalogue(name, source)
        return _counting_empty(request.formats[str(format_)].read(source), source)

    def _closest(self, name: str, language: str) -> list[str]:
        """Return those of a catalogue's siblings that serve best as a language."""
        locale = self._locales[name]
        siblings = self._siblings.get((self._formats[name], locale.template), {}) if locale else {}
        distances = {
            sibling: (distance, "@" in other.written)
            for sibling, other in siblings.items()
            if (distance := languages.distance(language, other.language)) is not None
        }
        return [s for s, distance in distances.items() if distance == min(distances.values())]

    def _has_a_better_sibling(self, name: str) -> bool:
        """Beside `es`, neither `es_MX` nor `fr` is opened for Spanish."""
        closest = {language: self._closest(name, language) for language in self._ours}
        if not (locale := self._locales[name]) or any(name in own for own in closest.values()):
            return False
        return any(
            languages.distance(language, locale.language) is not None
            or self._formats[name] == "gettext"
            for language, siblings in closest.items()
            if siblings
        )

    def _catalogue(self, name: str, source: Source) -> Iterator[Pair]:
        """Read a gettext catalogue, of which a locale folder has one for each language."""
        catalogue = gettext.load(source.path, source.reading.encoding)
        locale = languages.of_label(gettext.target_language(catalogue, source) or "")
        stated_original = languages.of_label(catalogue.header.get("x-source-language", ""))
        original = stated_original or _ORIGINAL_LANGUAGE
        side, original_side = self._side(locale), self._side(original)
        if locale and (side is None or (self._is_multilingual and side == original_side)):
            raise OtherLanguagesError(name)
        if side is None or original_side is not None or not self._is_multilingual:
            yield from _counting_empty(gettext.read(source), source)
        elif not (partners := self._closest(name, self._ours[1 - side])):
            source.stats.skip("catalogues-without-the-other-language", str(source.path))
        elif side == 0:  # The two languages are paired through their message ids.
            partner = gettext.load(self._request.files[partners[0]], source.reading.encoding)
            yield from gettext.paired(catalogue, partner, source.stats.skipped)

    def _side(self, locale: str | None) -> int | None:
        distances = {
            side: distance
            for side, language in enumerate(self._ours)
            if locale and (distance := languages.distance(language, locale)) is not None
        }
        return min(distances, key=distances.__getitem__, default=None)


def _counting_empty(pairs: Iterator[Pair], source: Source) -> Iterator[Pair]:
    if (first := next(pairs, None)) is None:
        source.stats.skip("files-without-pairs", str(next(iter(source.files.values()))))
        return
    yield first
    yield from pairs
