"""Fills in the empty translations of a gettext catalogue or template."""

import functools
import itertools
from collections.abc import Iterator

from mtgraph.corpus.formats.catalogue import declared_charset
from mtgraph.documents import filling, format_strings, plurals, po_entries
from mtgraph.documents.base import Job
from mtgraph.documents.editing import Edit, EncodedText
from mtgraph.documents.filling import Filled, Request
from mtgraph.documents.po_entries import PlacedEntry
from mtgraph.documents.po_header import Header

MARKS = {
    "machine": "# mtgraph: machine translation",
    "memory": "# mtgraph: from the translation memory",
}
# GNOME and KDE show the translations of these as the names of the translators.
_CREDITS = {"translator-credits", "translator_credits", "Your names", "Your emails"}


def translate(content: bytes, job: Job) -> bytes:
    file = EncodedText.read(content, job, declared_charset(content))
    if file.encoding == "utf-8":
        file.byte_order_mark = b""  # which msgfmt refuses
    entries = po_entries.read(file, job)
    if not entries:
        return content
    header = Header(entries, file, job)
    work = [
        (entry, requests)
        for entry in entries
        if not entry.is_header and (requests := _requests(entry, header, file, job))
    ]
    answers = iter(filling.fill(job, [r for _, requests in work for r in requests.values()]))
    is_wrapped = _is_wrapped(entries)
    edits: list[Edit] = []
    for entry, requests in work:
        forms = dict(zip(requests, itertools.islice(answers, len(requests)), strict=True))
        if fault := next((form.fault for form in forms.values() if form.fault), None):
            job.failed(entry.line, fault)
            continue
        is_remembered = all(form.origin == "memory" for form in forms.values())
        job.filled("memory" if is_remembered else "machine")
        # The memory knows no contexts, and cannot tell one plural form from another.
        is_ambiguous = entry.get("msgctxt") is not None or (
            entry.get("msgid_plural") is not None and len(header.plural_counts) > 2
        )
        mark = MARKS["memory" if is_remembered else "machine"]
        edits += _marked(entry, mark, is_ambiguous or not is_remembered, file.newline)
        edits += _filled(entry, forms, header, file.newline, is_wrapped)
    return file.edited([*header.edits(), *edits]) if edits or header.is_template else content


def _requests(
    entry: PlacedEntry, header: Header, file: EncodedText, job: Job
) -> dict[int, Request]:
    """Return what to translate for each form that is empty, or else count the entry."""
    singular, plural = entry.get("msgid") or "", entry.get("msgid_plural")
    existing = [form.text for form in entry.forms]
    counts = header.plural_counts
    if plural is not None and counts and any(existing) and len(existing) != len(counts):
        job.warn(entry.line, f"it has {len(existing)} forms, but Plural-Forms says {len(counts)}")
        job.kept()
        return {}
    if all(existing) or not singular.strip() or singular in _CREDITS:
        job.kept()
        return {}

    def request(source: str, numbered: plurals.Numbered | None = None) -> Request:
        check = functools.partial(_fault, source, entry.flags, file.encoding)
        return Request(source, entry.line, check, numbered)

    if plural is None:
        return {0: request(singular)}
    if not counts:
        job.failed(entry.line, f"no plural rule is known for {job.trg}; add Plural-Forms")
        return {}
    requests = {}
    fits = format_strings.may_stand_for(singular, plural, entry.flags)
    for form, own in enumerate(counts):
        if not (form < len(existing) and existing[form]):
            is_singular = fits and plurals.singular_serves(singular, plural, own)
            source = singular if is_singular else plural
            helps = plurals.number_helps(counts, own, is_singular)
            requests[form] = request(
                source, plurals.numbered(source, own, is_singular) if helps else None
            )
    return requests


def _fault(source: str, flags: set[str], encoding: str, translation: str) -> str | None:
    try:
        translation.encode(encoding)
    except UnicodeEncodeError as error:
        character = translation[error.start]
        return f"{encoding} has no {character}; convert the file with `msgconv -t UTF-8`"
    return format_strings.fault(source, translation, flags)


def _is_wrapped(entries: list[PlacedEntry]) -> bool:
    """Tell whether long strings are wrapped, which they are unless the file shows otherwise."""
    votes = 0
    for entry in entries:
        if not entry.is_header and "no-wrap" not in entry.flags:
            for field in entry.fields:
                votes += any(s and not s.endswith("\\n") for s in field.strings[:-1])
                votes -= any(len(s) > po_entries.WIDTH and " " in s.strip() for s in field.strings)
    return votes >= 0


def _marked(entry: PlacedEntry, mark: str, is_fuzzy: bool, newline: str) -> Iterator[Edit]:
    """Add the comment and the flag, each where gettext's own tools would put it."""

    def before(*kinds: str) -> int:
        later = (comment.start for comment in entry.comments if comment.text.startswith(kinds))
        return next(later, entry.fields[0].start)

    if old := next((each for each in entry.comments if each.text in MARKS.values()), None):
        yield Edit(old.start, old.end, mark)
    else:
        at = before("#.", "#:", "#,", "#=", "#|")
        yield Edit(at, at, mark + newline)
    if not is_fuzzy or "fuzzy" in entry.flags:
        return
    if lines := [comment for comment in entry.comments if comment.text.startswith("#,")]:
        at = lines[-1].start + len("#,")
        yield Edit(at, at, " fuzzy," if at < lines[-1].end else " fuzzy")
    else:
        at = before("#|")
        yield Edit(at, at, f"#, fuzzy{newline}")


def _filled(
    entry: PlacedEntry, forms: dict[int, Filled], header: Header, newline: str, is_wrapped: bool
) -> Iterator[Edit]:
    is_plural = entry.get("msgid_plural") is not None
    written = {
        number: po_entries.written(
            f"msgstr[{number}]" if is_plural else "msgstr",
            form.text,
            newline,
            is_wrapped and "no-wrap" not in entry.flags,
        )
        for number, form in forms.items()
    }
    if is_plural and len(entry.forms) != len(header.plural_counts):
        yield Edit(entry.forms[0].start, entry.forms[-1].end, newline.join(written.values()))
    else:
        for number, text in written.items():
            yield Edit(entry.forms[number].start, entry.forms[number].end, text)
