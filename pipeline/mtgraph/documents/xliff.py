"""Fills in the missing targets of XLIFF 1.2 and 2, with the marks that Trados and memoQ add."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import langcodes

from mtgraph.corpus.formats.markup import TRADOS_LOCKED
from mtgraph.corpus.formats.xliff import MACHINE_SUBSTATE
from mtgraph.documents import filling, xml_tree
from mtgraph.documents.base import Job, NotForModelError
from mtgraph.documents.editing import Edit, EncodedText, applied
from mtgraph.documents.filling import Filled, Request
from mtgraph.documents.xliff_inline import Inline, Scope
from mtgraph.documents.xml_tree import Element

_CONTAINERS = ("file", "body", "group", "bin-unit")
_UNTRANSLATED_STATES = ("new", "needs-translation", "initial")
_CLOSED_STATES = ("final", "signed-off", "reviewed")
_STATES_IN_1 = {
    "machine": {"state": "needs-review-translation", "state-qualifier": "leveraged-mt"},
    "memory": {"state": "translated", "state-qualifier": "leveraged-tm"},
}
# Version 2 has `reviewed` as a later state, and leaves qualifiers to each tool.
_STATES_IN_2 = {
    "machine": {"state": "translated", "subState": MACHINE_SUBSTATE},
    "memory": {"state": "translated", "subState": "mtgraph:leveraged-tm"},
}
_TRADOS_ORIGINS = {"machine": "mt", "memory": "tm"}
_MEMOQ_STATES = {"machine": "MachineTranslated", "memory": "PreTranslated"}


@dataclass
class _Segment:
    source: Element
    target: Element | None
    inline: Inline
    trados_status: Element | None = None


@dataclass
class _Holder:
    """The element that holds a source and its target: a `trans-unit`, or version 2's `segment`."""

    element: Element
    source: Element  # the segmented one, if there are two
    segments: list[_Segment]  # those to translate
    language_holder: Element


def translate(content: bytes, job: Job) -> bytes:
    file, root = xml_tree.read(content, job)
    version = root.attributes.get("version", "")
    if root.name != "xliff":
        raise job.error(file.line_at(root.start), f"not XLIFF: its root element is {root.name}")
    if version not in ("1.1", "1.2") and not version.startswith("2."):
        cause = f'its version is "{version}", but only XLIFF 1.1, 1.2 and 2 are taken'
        raise job.error(file.line_at(root.start), cause)
    document = _Document(file, root, job)
    holders = document.holders()
    requests = [
        Request(segment.inline.text, file.line_at(segment.source.start), segment.inline.fault)
        for holder in holders
        for segment in holder.segments
    ]
    answers = iter(filling.fill(job, requests))
    edits: list[Edit] = []
    labelled: dict[int, Element] = {}
    for holder in holders:
        if own := document.edits(holder, list(itertools.islice(answers, len(holder.segments)))):
            edits += own
            labelled[holder.language_holder.start] = holder.language_holder
    for element in labelled.values():
        edits += document.language_edits(element)
    return file.edited(edits, "xmlcharrefreplace") if edits else content


class _Document:
    def __init__(self, file: EncodedText, root: Element, job: Job) -> None:
        self._file, self._root, self._job = file, root, job
        self._is_2 = root.attributes["version"].startswith("2.")
        self._source_language, self._target_language = (
            ("srcLang", "trgLang") if self._is_2 else ("source-language", "target-language")
        )

    def holders(self) -> list[_Holder]:
        """Return what has segments to translate, and count the rest."""
        found, refusals = [], []
        parts = [self._root] if self._is_2 else self._root.find_all("file")
        for part in parts:
            stated = map(part.attributes.get, (self._source_language, self._target_language))
            units = list(_units(part, translate=True, keeps_space=False))
            try:
                self._job.check_languages(*stated)
            except NotForModelError as error:
                refusals.append((part, error))
                self._job.kept(len(units))
                continue
            for unit, scope in units:
                read = self._holders_in_2 if self._is_2 else self._holders_in_1
                found += [holder for holder in read(unit, scope, part) if holder.segments]
        if refusals and len(refusals) == len(parts):
            raise refusals[0][1]
        for part, _ in refusals:
            self._job.warn(
                self._line(part), "this <file> is in other languages, and stays as it is"
            )
        return found

    def edits(self, holder: _Holder, answers: list[Filled]) -> list[Edit]:
        text, done = self._file.text, []
        for segment, answer in zip(holder.segments, answers, strict=True):
            if answer.fault:
                self._job.failed(self._line(segment.source), answer.fault)
            else:
                self._job.filled(answer.origin)
                done.append((segment, answer))
        if not done:
            return []
        origin = "machine" if any(answer.origin == "machine" for _, answer in done) else "memory"
        element, target = holder.element, holder.element.find("target")
        edits: list[Edit] = []
        states = {} if self._is_2 else _STATES_IN_1[origin]
        if holder.segments[0].source is not holder.source:  # One state serves all of its segments.
            states = states | {"state": _STATES_IN_1["machine"]["state"]}
        if self._is_2:
            edits += xml_tree.with_attributes(text, element, _STATES_IN_2[origin])
        if status := _extension(element, "status", "mq"):
            edits += xml_tree.with_attributes(text, element, {status: _MEMOQ_STATES[origin]})
        for segment, answer in done:
            if segment.trados_status:
                draft = {"conf": "Draft", "origin": _TRADOS_ORIGINS[answer.origin]}
                edits += xml_tree.with_attributes(text, segment.trados_status, draft)
            self._check_width(element, answer.text)
        written = [(segment, segment.inline.written(answer.text)) for segment, answer in done]
        if target and all(segment.target for segment, _ in written):
            edits += [xml_tree.with_content(s.target, xml) for s, xml in written if s.target]
        elif target:
            edits.append(xml_tree.with_content(target, self._content(holder, written)))
        else:
            return [*edits, self._new_target(holder, states, self._content(holder, written))]
        return [*xml_tree.with_attributes(text, target, states), *edits]

    def language_edits(self, element: Element) -> Iterator[Edit]:
        if not element.attributes.get(self._target_language):
            tag = {self._target_language: str(langcodes.Language.get(self._job.trg))}
            yield from xml_tree.with_attributes(self._file.text, element, tag)

    def _holders_in_2(self, unit: Element, scope: Scope, part: Element) -> Iterator[_Holder]:
        for element in unit.find_all("segment", "ignorable"):
            source, target = self._source_of(element), element.find("target")
            inline = Inline(source, scope, self._file, may_repeat=False)
            if element.name == "ignorable":
                continue
            state = element.attributes.get("state", "")
            if inline.is_locked or not _is_open(source, target, state):
                self._job.kept()
            else:
                yield _Holder(element, source, [_Segment(source, target, inline)], part)

    def _holders_in_1(self, unit: Element, scope: Scope, part: Element) -> Iterator[_Holder]:
        source, target = unit.find("seg-source") or self._source_of(unit), unit.find("target")
        attributes = unit.attributes
        if (
            attributes.get("approved") == "yes"
            or attributes.get("restype") == "x-gettext-domain-header"
            or attributes.get(_extension(unit, "locked") or "") in ("locked", "true", "yes")
        ):
            scope.translate = False
        state = target.attributes.get("state", "") if target else ""
        sources, targets = _marked_segments(source), _marked_segments(target)
        pairs = [(mark, targets.get(number)) for number, mark in sources.items()]
        if not sources or (not targets and not _is_open(source, target, state)):
            pairs = [(source, target)]
        # Trados escapes the space in the number of a segment that was split, but only in `mid`.
        statuses = {
            status.attributes.get("id", "").replace(" ", "_x0020_"): status
            for definitions in unit.children
            if definitions.name == "seg-defs"
            for status in definitions.children
        }
        segments = []
        for ours, theirs in pairs:
            inline = Inline(ours, scope, self._file, may_repeat=True)
            status = statuses.get(ours.attributes.get("mid", ""))
            marks = status.attributes if status else {}
            own_state = "new" if status and "conf" not in marks and not state else state
            is_locked = inline.is_locked or marks.get("locked") == "true"
            if is_locked or not _is_open(ours, theirs, own_state):
                self._job.kept()
            elif targets and not theirs:
                self._job.failed(self._line(ours), "the target is segmented unlike the source")
            elif any(
                e.attributes.get("xid", "").startswith(TRADOS_LOCKED) for e in ours.descendants()
            ):
                self._job.failed(self._line(ours), "only Trados can copy its locked content")
            else:
                segments.append(_Segment(ours, theirs, inline, status))
        yield _Holder(unit, source, segments, part)

    def _source_of(self, element: Element) -> Element:
        if not (source := element.find("source")):
            raise self._job.error(self._line(element), f"this <{element.name}> has no <source>")
        return source

    def _content(self, holder: _Holder, written: list[tuple[_Segment, str]]) -> str:
        """Return a whole target, which has the source's segments and what lies between them."""
        source = holder.source
        if written[0][0].source is source:
            return written[0][1]
        # A segment that failed is left empty. One that is locked keeps the source's text.
        contents = {segment.source.start: "" for segment in holder.segments}
        contents |= {segment.source.start: xml for segment, xml in written}
        start = source.content_start
        edits = (xml_tree.with_content(s.source, contents[s.source.start]) for s in holder.segments)
        shifted = (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits)
        return applied(self._file.text[start : source.content_end], shifted)

    def _new_target(self, holder: _Holder, states: dict[str, str], content: str) -> Edit:
        source = holder.source
        attributes = {
            name: value
            for name, value in source.attributes.items()
            if name == "xml:space" or name.startswith("xmlns")
        }
        if "xml:lang" in source.attributes:
            stated = holder.language_holder.attributes.get(self._target_language)
            attributes["xml:lang"] = stated or str(langcodes.Language.get(self._job.trg))
        name = f"{source.prefix}target"
        target = f"<{name}{xml_tree.written_attributes(attributes | states)}>{content}</{name}>"
        return Edit(source.end, source.end, self._file.space_before(source.start) + target)

    def _check_width(self, unit: Element, translation: str) -> None:
        limit = unit.attributes.get("maxwidth", "")
        is_in_characters = unit.attributes.get("size-unit") == "char" and limit.isdecimal()
        if is_in_characters and len(translation) > float(limit):
            self._job.warn(self._line(unit), f"the translation is over its maxwidth of {limit}")

    def _line(self, element: Element) -> int:
        return self._file.line_at(element.start)


def _units(parent: Element, translate: bool, keeps_space: bool) -> Iterator[tuple[Element, Scope]]:
    translate = parent.attributes.get("translate", "yes" if translate else "no") != "no"
    if space := parent.attributes.get("xml:space"):
        keeps_space = space == "preserve"
    if parent.name in ("trans-unit", "unit"):
        yield parent, Scope(translate, keeps_space, {})
    else:
        for child in parent.find_all(*_CONTAINERS, "trans-unit", "unit"):
            yield from _units(child, translate, keeps_space)


def _is_open(source: Element, target: Element | None, state: str) -> bool:
    """Tell whether the target is missing, empty, or a copy of the source that is marked as new."""
    if state in _CLOSED_STATES:
        return False
    if target is None or not (target.children or target.text().strip()):
        return True
    return state in _UNTRANSLATED_STATES and target.text() == source.text()


def _marked_segments(parent: Element | None) -> dict[str, Element]:
    marks = (
        [e for e in parent.descendants() if e.attributes.get("mtype") == "seg"] if parent else []
    )
    found: dict[str, Element] = {}
    end = 0
    for position, mark in enumerate(marks):
        if mark.start >= end:  # A mark within another is an inline code of that one.
            found[mark.attributes.get("mid", f"at {position}")], end = mark, mark.end
    return found


def _extension(element: Element, name: str, prefix: str = "") -> str | None:
    """Return the whole name of a tool's own attribute, such as `mq:locked`."""
    return next((key for key in element.attributes if key.endswith(f"{prefix}:{name}")), None)
