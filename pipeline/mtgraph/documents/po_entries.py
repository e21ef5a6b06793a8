"""The entries of a `.po` file with their places in its text, and how gettext writes a string."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from mtgraph.corpus.formats.po import TOKEN, unescaped
from mtgraph.documents.base import Job
from mtgraph.documents.editing import EncodedText

WIDTH = 79  # at which gettext's tools wrap
_ORDER = re.compile(r"(?:msgctxt )?msgid (?:msgstr|msgid_plural(?: msgstr\[\d+\])+)")
_ESCAPES = {ord(c): f"\\{name}" for c, name in zip('\a\b\f\n\r\t\v"\\', 'abfnrtv"\\', strict=True)}


@dataclass
class Comment:
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass
class Field:
    keyword: str
    start: int
    end: int
    strings: list[str] = field(default_factory=list)  # as they are written
    text: str = ""


@dataclass
class PlacedEntry:
    comments: list[Comment] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    line: int = 0

    def get(self, keyword: str) -> str | None:
        return next((each.text for each in self.fields if each.keyword == keyword), None)

    @property
    def forms(self) -> list[Field]:
        return [each for each in self.fields if each.keyword.startswith("msgstr")]

    @property
    def flags(self) -> set[str]:
        lines = [each.text[2:] for each in self.comments if each.text.startswith(("#,", "#="))]
        return set(" ".join(lines).replace(",", " ").split())

    @property
    def is_header(self) -> bool:
        return self.get("msgid") == "" and self.get("msgctxt") is None


def read(file: EncodedText, job: Job) -> list[PlacedEntry]:
    """Return all but the obsolete entries. Unlike a corpus, the file must be sound throughout."""
    entries = [entry for entry in _blocks(file, job) if entry.fields]
    entries = [entry for entry in entries if entry.fields[0].keyword != "domain"]
    for entry in entries:
        entry.line = file.line_at(entry.fields[0].start)
        keywords = [each.keyword for each in entry.fields]
        if not _ORDER.fullmatch(" ".join(keywords)) or not all(f.strings for f in entry.fields):
            cause = "it needs a msgid and a msgstr, or a msgid_plural and a msgstr[N] for each form"
            raise job.error(entry.line, f"this entry is malformed: {cause}")
        for number, form in enumerate(entry.forms):
            if form.keyword not in ("msgstr", f"msgstr[{number}]"):
                raise job.error(file.line_at(form.start), f"msgstr[{number}] must come here")
        for each in entry.fields:
            try:
                each.text = unescaped(each.strings, file.encoding)
            except UnicodeError:
                cause = f"the escapes in this string are not {file.encoding.upper()}"
                raise job.error(file.line_at(each.start), cause) from None
    return entries


def written(keyword: str, text: str, newline: str, is_wrapped: bool) -> str:
    """Return a keyword and its string, broken after line breaks and, if too long, after spaces."""
    lines = [escaped(line) for line in re.findall(r"[^\n]*\n|[^\n]+", text)]
    single = f'{keyword} "{"".join(lines)}"'
    if len(lines) <= 1 and (len(single) <= WIDTH or not is_wrapped):
        return single
    if is_wrapped:
        lines = [part for line in lines for part in _wrapped(line)]
    return newline.join([f'{keyword} ""', *(f'"{line}"' for line in lines)])


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def _wrapped(line: str) -> Iterator[str]:
    part = ""
    for word in re.findall(r"[^ ]+ *| +", line):
        if part and len(part) + len(word) > WIDTH - 2:
            yield part
            part = ""
        part += word
    yield part


def _blocks(file: EncodedText, job: Job) -> Iterator[PlacedEntry]:
    entry = PlacedEntry()
    for token in TOKEN.finditer(file.text.rstrip()):
        kind = str(token.lastgroup)
        start, text = token.start(kind), token[kind]
        is_finished = entry.fields and entry.fields[-1].keyword.startswith(("msgstr", "domain"))
        if is_finished and (kind == "comment" or (kind == "keyword" and "msgstr" not in text)):
            yield entry
            entry = PlacedEntry()
        if kind == "keyword":
            entry.fields.append(Field("".join(text.split()), start, token.end()))
        elif kind == "string" and entry.fields and "\n" not in text:
            entry.fields[-1].strings.append(text)
            entry.fields[-1].end = token.end()
        elif kind != "comment":
            cause = "this is neither a keyword, a comment nor a whole string in double quotes"
            raise job.error(file.line_at(start), cause)
        elif "\r" in text.rstrip():
            raise job.error(file.line_at(start), "gettext takes no lines that end in CR alone")
        elif text.startswith("#~"):  # The comments so far are those of an obsolete entry.
            entry.comments = []
        elif not entry.fields:
            entry.comments.append(Comment(start, text.rstrip()))
    yield entry
