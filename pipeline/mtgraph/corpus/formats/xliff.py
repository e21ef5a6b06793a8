"""XLIFF 1.2 and 2, with the segments and states that Trados and memoQ add to them."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from mtgraph.corpus import places
from mtgraph.corpus.formats import direction, markup, xml_units
from mtgraph.corpus.formats.base import OtherLanguagesError, Source
from mtgraph.corpus.segments import Pair
from mtgraph.text import languages

_UNITS = ("trans-unit", "unit")  # in 1.2, and in 2
_UNTRANSLATED_STATES = ("new", "needs-translation", "initial")
_SUGGESTIONS = ("fuzzy-match", "mt-suggestion", "tm-suggestion")
MACHINE_SUBSTATE = "mtgraph:leveraged-mt"  # how `translate` marks its own output in version 2
_TRADOS_UNFINISHED = ("Draft", "RejectedTranslation", "RejectedSignOff")
_MEMOQ_UNFINISHED = (
    "AssembledFromFragments",
    "Edited",
    "MachineTranslated",
    "PartiallyEdited",
    "Rejected",
)


class Segment(NamedTuple):
    source: Element
    target: Element | None
    fault: str | None  # why the file says that the target is no finished translation


def read(source: Source) -> Iterator[Pair]:
    skipped = source.stats.skipped
    mismatch, any_fits = None, False
    locked: dict[str, str] = {}  # Trados puts these units just before the one that refers to them.
    for unit in xml_units.units(source.path, source.reading.encoding, _UNITS, skipped):
        element = unit.element
        if (name := element.get("id", "")).startswith(markup.TRADOS_LOCKED):
            locked[name] = "".join(t for side in element.findall("source") for t in side.itertext())
            continue
        referenced = locked | {
            data.get("id", ""): data.text or "" for data in element.findall("originalData/data")
        }
        locked = {}
        try:
            is_reversed = _is_reversed(unit, source)
        except OtherLanguagesError as error:  # A document may have a <file> for each language.
            mismatch = mismatch or error
            skipped["other-languages"] += 1
            continue
        any_fits = True
        for segment in segments(unit):
            try:
                src, trg = _pair(segment, referenced)
            except markup.SkippedError as error:
                skipped[str(error)] += 1
            else:
                yield places.at(unit.line, (trg, src) if is_reversed else (src, trg))
    if mismatch and not any_fits:
        raise mismatch


def segments(unit: xml_units.Unit) -> list[Segment]:
    """Returns the unit's segments, translated or not."""
    element = unit.element
    if element.tag == "unit":
        found = [
            Segment(_source_of(segment), segment.find("target"), _fault_of_state(segment))
            for segment in element.findall("segment")
        ]
    else:
        found = _segments_of_version_1(element)
    is_header = element.get("restype") == "x-gettext-domain-header"
    if is_header or element.get("translate", unit.inherited.get("translate")) == "no":
        return [segment._replace(fault="not-to-translate") for segment in found]
    return found


def _is_reversed(unit: xml_units.Unit, source: Source) -> bool:
    def stated(side: str, *attributes: str) -> str | None:
        if tag := next(filter(None, map(unit.inherited.get, attributes)), None):
            return tag
        element = unit.element.find(side)
        return None if element is None else element.get("xml:lang")

    original = stated("source", "source-language", "srcLang")
    target = stated("target", "target-language", "trgLang") or source.path_language
    original, target = (tag and (languages.of_label(tag) or tag) for tag in (original, target))
    return direction.is_reversed(original, target, source.languages, f"{source.path}:{unit.line}")


def _pair(segment: Segment, referenced: dict[str, str]) -> Pair:
    if segment.fault == "not-to-translate":
        raise markup.SkippedError(segment.fault)
    if segment.target is None:
        raise markup.SkippedError("untranslated")
    pair = markup.pair(segment.source, segment.target, referenced)
    if segment.fault:
        raise markup.SkippedError(segment.fault)
    return pair


def _source_of(parent: Element) -> Element:
    source = parent.find("source")
    return Element("source") if source is None else source


def _segments_of_version_1(unit: Element) -> list[Segment]:
    source, target = _source_of(unit), unit.find("target")
    fault = _fault_in_memoq(unit) or _fault_of_state(target)
    sources = dict(_marked_segments(unit.find("seg-source"))) or dict(_marked_segments(source))
    targets = dict(_marked_segments(target))
    # Trados escapes the space in the number of a segment that was split, but only in `mid`.
    trados = {
        status.get("id", "").replace(" ", "_x0020_"): status
        for status in unit.findall("seg-defs/seg")
    }
    if not sources or not targets:
        if any(not len(part) and not (part.text or "").strip() for part in targets.values()):
            fault = fault or "unfinished"
        for status in trados.values():
            fault = fault or _fault_in_trados(status, source, target)
        return [Segment(source, target, fault)]
    if targets.keys() - sources.keys():  # The target is cut up otherwise, so no number is sure.
        fault = fault or "unmatched-segments"
    return [
        Segment(
            part,
            targets.get(number),
            fault or _fault_in_trados(trados.get(number), part, targets.get(number)),
        )
        for number, part in sources.items()
    ]


def _marked_segments(parent: Element | None) -> Iterator[tuple[str, Element]]:
    for position, element in enumerate([] if parent is None else _segment_marks(parent)):
        yield element.get("mid", f"at {position}"), element


def _segment_marks(parent: Element) -> Iterator[Element]:
    for element in parent:
        if element.get("mtype") == "seg":
            yield element
        elif not markup.is_deleted(element):
            yield from _segment_marks(element)


def _fault_of_state(element: Element | None) -> str | None:
    if element is None:
        return None
    state, qualifier = element.get("state", ""), element.get("state-qualifier", "")
    if state in _UNTRANSLATED_STATES:
        return "untranslated"
    if state.removeprefix("x-").startswith("needs-") or qualifier.startswith("rejected-"):
        return "unfinished"
    if state == "translated" and element.get("subState") == MACHINE_SUBSTATE:
        return "unfinished"
    return "unfinished" if not state and qualifier in _SUGGESTIONS else None


def _fault_in_memoq(unit: Element) -> str | None:
    status = markup.extension(unit, "status")
    if status == "NotStarted":
        return "untranslated"
    if status == "PreTranslated":  # 101 and 102 are exact matches in the same context.
        is_exact = markup.extension(unit, "percent") in ("100", "101", "102")
        return None if is_exact else "unfinished"
    return "unfinished" if status in _MEMOQ_UNFINISHED else None


def _fault_in_trados(status: Element | None, source: Element, target: Element | None) -> str | None:
    if status is None or target is None:
        return None
    if confirmation := status.get("conf"):
        return "unfinished" if confirmation in _TRADOS_UNFINISHED else None
    is_copy = "".join(source.itertext()) == "".join(target.itertext())
    return "untranslated" if is_copy else None
