"""Translates a JSON catalogue: i18next's, a WebExtension's, ARB, FormatJS's, or keys and values.

Such a file has one language, so the output is the source with its messages replaced. With an
earlier output, it is that file with what it lacked.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import langcodes

from mtgraph.documents import filling, json_tree, plurals
from mtgraph.documents.base import Job, NotForModelError
from mtgraph.documents.editing import Edit, EncodedText, applied
from mtgraph.documents.filling import Request
from mtgraph.documents.json_tree import Value

_SETTINGS = re.compile(
    r"(?:package(?:-lock)?|composer|manifest|[jt]sconfig(?:\..*)?|angular|bower|renovate)\.json"
)
_LOCALE = "@@locale"
# The member that holds the text, and those that may stand beside it: in WebExtensions, in
# FormatJS, and in the formats that FormatJS writes for Transifex and Lokalise.
_DESCRIPTORS = {
    "message": {"description", "placeholders", "example", "meaning"},
    "defaultMessage": {"id", "description", "file", "start", "end", "line", "col", "meta"},
    "string": {"developer_comment", "context", "character_limit"},
    "translation": {"notes"},
}
_PLURAL_KEY = re.compile(r"(?P<stem>.+?(?P<ordinal>_ordinal)?)_other")

_Keys = tuple[str, ...]


class _Message(NamedTuple):
    keys: _Keys  # its place in the output
    value: Value  # the string that it replaces, or before which it is inserted
    request: Request
    is_new: bool = False


def translate(content: bytes, job: Job) -> bytes:
    if _SETTINGS.fullmatch(PurePath(job.name).name):
        raise NotForModelError(f"{job.name}: it holds settings, and is no message catalogue")
    file = EncodedText.read(content, job)
    root = json_tree.read(file, job)
    source = _Source(file, root, job)
    locale = root.members.get(_LOCALE)
    job.check_languages(source=locale.text if locale else None)
    earlier = None if job.earlier is None else _Earlier(job.earlier, job)
    messages = [m for m in source.messages if not (earlier and earlier.has(m.keys))]
    job.kept(len(source.messages) - len(messages))
    is_escaped = file.text.isascii() and bool(re.search(r"\\u(?!00[0-7])", file.text))
    edits = []
    if locale:
        tag = str(langcodes.Language.get(job.trg)).replace("-", "_")
        edits.append(Edit(locale.start, locale.end, json.dumps(tag)))
    answers = filling.fill(job, [message.request for message in messages])
    for (keys, value, request, is_new), answer in zip(messages, answers, strict=True):
        if answer.fault:
            job.failed(request.line, answer.fault)
        else:
            job.filled(answer.origin)
        text = request.source if answer.fault else answer.text
        written = _string(text, is_escaped)
        if is_new:
            colon = re.search(r'"([ \t]*:[ \t]*)\Z', file.text[value.key_start : value.start])
            member = _string(keys[-1], is_escaped) + (colon[1] if colon else ": ") + written
            at = value.key_start
            edits.append(Edit(at, at, f"{member},{file.space_before(at)}"))
        elif text != value.text:
            edits.append(Edit(value.start, value.end, written))
    if not earlier:
        return file.edited(edits)
    return earlier.completed(EncodedText(applied(file.text, edits), "utf-8", b""))


def _string(text: str, is_escaped: bool) -> str:
    has_half_a_character = re.search("[\ud800-\udfff]", text)
    return json.dumps(text, ensure_ascii=is_escaped or bool(has_half_a_character))


class _Source:
    """Finds a catalogue's messages."""

    def __init__(self, file: EncodedText, root: Value, job: Job) -> None:
        self._file, self._job = file, job
        self._others = 0  # the numbers and booleans that stand where messages would
        entries = {key: value for key, value in root.members.items() if not _is_metadata(key, root)}
        text_key = next((key for key in _DESCRIPTORS if _are_descriptors(entries, key)), None)
        has_messages = all("message" in entry.members for entry in entries.values())
        if has_messages and PurePath(job.name).name == "messages.json":  # whatever else they hold
            text_key = "message"
        if root.kind != "object" and not text_key:
            raise NotForModelError(f"{job.name}: it is no object of keys and messages")
        if text_key:
            self.messages = [
                message
                for key, entry in entries.items()
                for message in self._within((key, text_key), entry.members[text_key])
            ]
        else:
            self.messages = list(self._within((), replace(root, members=entries)))
        if self._others * 4 > len(self.messages):
            cause = "over a fifth of its values are numbers or booleans"
            raise NotForModelError(f"{job.name}: {cause}, so it is no message catalogue")

    def _within(self, keys: _Keys, value: Value) -> Iterator[_Message]:
        if value.kind == "string" and value.text.strip():
            yield _Message(keys, value, self._request(value))
        self._others += value.kind == "other"
        members = value.members
        if keys and "defaultMessage" in members and members.keys() & {"id", "description"}:
            members = {"defaultMessage": members["defaultMessage"]}
        forms = {m.keys[-1]: m for key in members for m in self._plural(keys, key, members)}
        yield from forms.values()
        for key, member in members.items():
            if key not in forms:
                yield from self._within((*keys, key), member)

    def _plural(self, keys: _Keys, key: str, members: dict[str, Value]) -> Iterator[_Message]:
        """If this is the `_other` key of an i18next plural, yield each form of the target's."""
        other, trg = members[key], self._job.trg
        is_version_3 = key.endswith("_plural") and key.removesuffix("_plural") in members
        if is_version_3 and plurals.has_several_plurals((plurals.categories(trg) or {}).values()):
            advice = f"{trg} needs more forms; convert the file to i18next's v4 format"
            self._job.warn(self._file.line_at(other.start), f"{key}: {advice}")
        if not (found := _PLURAL_KEY.fullmatch(key)) or not other.text.strip():
            return
        names = {category: f"{found['stem']}_{category}" for category in plurals.CATEGORIES}
        values = {c: members[name] for c, name in names.items() if name in members}
        texts = {category: value.text for category, value in values.items()}
        if not all(map(str.strip, texts.values())) or (
            len(texts) == 1 and "count" not in other.text
        ):
            return  # as for `reason_other`
        is_ordinal = bool(found["ordinal"])
        if not (wanted := plurals.categories(trg, is_ordinal)):
            cause = f"the plural forms of {trg} are not known, so none were added"
            self._job.warn(self._file.line_at(other.start), cause)
            return
        for category, counts in wanted.items():
            own = category if category in texts else "other"
            if not is_ordinal and category != "other":
                own = plurals.source_category(texts, category, counts)
            request = self._request(values[own])
            if not is_ordinal and plurals.number_helps(wanted.values(), counts, own == "one"):
                numbered = plurals.numbered(texts[own], counts, own == "one")
                request = request._replace(numbered=numbered)
            place = values.get(category, other)
            yield _Message((*keys, names[category]), place, request, category not in values)

    def _request(self, value: Value) -> Request:
        return Request(value.text, self._file.line_at(value.start), may_be_icu=True)


def _is_metadata(key: str, root: Value) -> bool:
    """ARB and MediaWiki have `@` keys, and Smartling has its directives."""
    is_directive = key == "smartling" and root.members[key].kind == "object"
    return key.startswith("@") or key == "$schema" or is_directive


def _are_descriptors(entries: dict[str, Value], text_key: str) -> bool:
    """Tell whether each entry is one message, with nothing but metadata beside it."""
    return bool(entries) and all(
        text_key in entry.members and entry.members.keys() - {text_key} <= _DESCRIPTORS[text_key]
        for entry in entries.values()
    )


class _Earlier:
    """An earlier output, which people may have corrected and added to."""

    def __init__(self, content: bytes, job: Job) -> None:
        self._job = job = replace(job, name=f"the existing translation of {job.name}")
        self._file = EncodedText.read(content, job)
        self._root = json_tree.read(self._file, job)
        if locale := self._root.members.get(_LOCALE):
            job.check_languages(target=locale.text)

    def has(self, keys: _Keys) -> bool:
        value = self._root
        for key in keys:
            if key not in value.members:
                return False
            value = value.members[key]
        return not _is_blank(value)

    def completed(self, fresh: EncodedText) -> bytes:
        """Add what only the fresh translation has, each key after the one that it follows there."""
        return self._file.edited(self._edits(self._root, json_tree.read(fresh, self._job), fresh))

    def _edits(self, ours: Value, theirs: Value, fresh: EncodedText) -> Iterator[Edit]:
        def copied(start: int, end: int) -> str:
            return re.sub(r"\r\n?|\n", self._file.newline, fresh.text[start:end])

        if _is_blank(ours):
            if not _is_blank(theirs):
                yield Edit(ours.start, ours.end, copied(theirs.start, theirs.end))
            return
        if not theirs.members and not ours.members:
            return
        is_reordered = ours.kind == "array" and any(
            member.members["id"].text != theirs.members[key].members["id"].text
            for key, member in ours.members.items()
            if key in theirs.members and "id" in member.members.keys() & theirs.members[key].members
        )
        if (ours.kind != theirs.kind and not _is_blank(theirs)) or is_reordered:
            cause = "this value is not laid out as in the source; correct it or remove it"
            raise self._job.error(self._file.line_at(ours.start), cause)
        first, previous = next(iter(ours.members.values())), None
        space = self._file.space_before(first.key_start)
        for key, member in theirs.members.items():
            if key in ours.members:
                previous = ours.members[key]
                yield from self._edits(previous, member, fresh)
                continue
            text = copied(member.key_start, member.end)
            if previous:
                yield Edit(previous.end, previous.end, f",{space}{text}")
            else:
                yield Edit(first.key_start, first.key_start, f"{text},{space}")


def _is_blank(value: Value) -> bool:
    return value.kind != "other" and not value.text and not value.members
