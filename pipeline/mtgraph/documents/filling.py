"""Translates the messages of a catalogue, and rejects translations that would break a program."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from mtgraph.documents import icu_plurals, plurals
from mtgraph.documents.base import Job
from mtgraph.documents.plurals import Numbered
from mtgraph.inference.texts import Translated
from mtgraph.text import messages
from mtgraph.text.messages import comparison

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# In ICU, the apostrophe of French l'{name} would quote the rest of the message.
_QUOTING_APOSTROPHE = re.compile(r"(?<=[^\W\d_])'(?=\{(?!\{)|[#}])")


class Request(NamedTuple):
    source: str
    line: int
    check: Callable[[str], str | None] | None = None  # returns why the format cannot take a text
    numbered: Numbered | None = None  # a better source for the model, if this is a plural form
    may_be_icu: bool = False  # even if it has no plural or select


class Filled(NamedTuple):
    text: str
    origin: Literal["memory", "machine"]
    fault: str | None  # why the text must not be written


def fill(job: Job, requests: Sequence[Request]) -> list[Filled]:
    texts = []
    for request in requests:
        texts.append(request.source)
        texts += [request.numbered.text] if request.numbered else []
        texts += [each.text for each in icu_plurals.numbered_sources(request.source, job.trg)]
    answers = dict(zip(texts, job.translated(texts), strict=True))
    return [_filled(request, answers, job) for request in requests]


def _filled(request: Request, answers: dict[str, Translated], job: Job) -> Filled:
    source = request.source
    has_choices = bool(messages.read(source).choices)

    def tidied(text: str) -> str:
        if (has_choices or request.may_be_icu) and not _QUOTING_APOSTROPHE.search(source):
            text = _QUOTING_APOSTROPHE.sub("’", text)
        return _spaced_like(source, text)

    def fault(text: str) -> str | None:
        stated = request.check(text) if request.check and text.strip() else None
        return stated or _fault(source, text, origin)

    def from_number(numbered: Numbered) -> str | None:
        answer = answers[numbered.text].text
        if _fault(numbered.text, answer, "machine"):
            return None
        return numbered.restored(_spaced_like(numbered.text, answer))

    plain, origin = tidied(answers[source].text), answers[source].origin
    if origin == "memory":
        return Filled(plain, origin, fault(plain))
    better = from_number(request.numbered) if request.numbered else None
    if better and not fault(tidied(better)):
        return Filled(tidied(better), origin, None)
    if (cause := fault(plain)) or not has_choices:
        return Filled(plain, origin, cause)
    complete = tidied(icu_plurals.completed(source, plain, job.trg, from_number))
    if cause := fault(complete):
        job.warn(request.line, f"a plural has only the source's forms; with all of them, {cause}")
        return Filled(plain, origin, None)
    if not plurals.categories(job.trg):
        job.warn(request.line, f"the plural forms of {job.trg} are not known, so none were added")
    return Filled(complete, origin, None)


def _spaced_like(source: str, text: str) -> str:
    """Give the text the source's leading and trailing space, as gettext demands of line breaks."""
    leading, trailing = source[: len(source) - len(source.lstrip())], source[len(source.rstrip()) :]
    return leading + text.strip() + trailing


def _fault(source: str, text: str, origin: str) -> str | None:
    if not text.strip():
        return "the translation is empty"
    if set(_CONTROL.findall(text)) - set(source):
        return "the translation has a control character"
    # People may repeat a placeholder or change a tag's attributes, but a model must not.
    if comparison.differ(source, text) or (
        origin == "machine" and comparison.lost(source, text)[0]
    ):
        return "the translation does not have the source's placeholders and tags"
    return None
