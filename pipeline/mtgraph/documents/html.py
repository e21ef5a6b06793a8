"""Translates the prose of an HTML page or fragment, and leaves every other byte as it is."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import langcodes
import webencodings

from mtgraph.documents import html_tokens, passages, prose
from mtgraph.documents.base import Job
from mtgraph.documents.html_elements import OpenElements
from mtgraph.documents.html_tokens import Token, Type
from mtgraph.documents.passages import Passage, UnusableError
from mtgraph.models.tokenizers.slots import Replacement, replaced
from mtgraph.text import languages

_MOST_MIB = 16
_XML_DECLARATION = re.compile(r"""<\?xml\s(?:[^>]*?\sencoding\s*=\s*["']([^"'>]*))?""")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([^\s"';]+)""", re.IGNORECASE)
_DECLARATION_BYTES = 65_536  # the standard says 1,024, but browsers heed a later one too


class Translations(NamedTuple):
    replacements: list[Replacement]
    failures: dict[int, str]  # the cause, by the index of a text that stays untranslated


class Parsed:
    """HTML whose `texts` wait for their translations."""

    def __init__(self, source: str, found: list[Passage]) -> None:
        self._source = source
        self.passages = found
        self.texts = [passage.text for passage in found]

    def filled(self, translations: Sequence[str]) -> str:
        """Return the HTML with a translation for each text. An unusable one is left out."""
        return replaced(self._source, self.checked(translations).replacements)

    def checked(self, translations: Sequence[str]) -> Translations:
        """Return the changes that these translations make, and which of them are unusable."""
        result = Translations([], {})
        for index, (passage, text) in enumerate(zip(self.passages, translations, strict=True)):
            try:
                result.replacements.extend(replacements(self._source, passage, text))
            except UnusableError as error:
                result.failures[index] = str(error)
        return result


def parse(text: str, *, is_xml: bool = False) -> Parsed:
    """Read any string as HTML, in linear time. This never raises."""
    elements = OpenElements(text)
    tokens = html_tokens.tokens(text, is_xml=is_xml or bool(_XML_DECLARATION.match(text)))
    return Parsed(text, passages.find([p for token in tokens for p in elements.pieces(token)]))


def replacements(source: str, passage: Passage, translation: str) -> list[Replacement]:
    """Return the change that puts a translation in, in which only the source's tags are markup."""
    if not (parts := passage.restored(translation)):
        return []
    written = (
        html.escape(part, quote=False) if isinstance(part, str) else source[part.start : part.end]
        for part in parts
    )
    return [(passage.start, passage.end, "".join(written))]


def translate(content: bytes, job: Job) -> bytes:
    """Return the translated page or fragment, in its own encoding."""
    start = content[:_DECLARATION_BYTES].decode("latin-1")
    source = prose.Source(content, job, _MOST_MIB, _declared_encoding(start, job))
    text = source.text
    parsed = parse(text, is_xml=job.name.lower().endswith(".xhtml"))
    for passage in parsed.passages:
        source.check_length(passage.start, len(passage.text))
    results = job.translated(parsed.texts)
    changes, failures = parsed.checked([result.text for result in results])
    by_machine = source.count((passage.start for passage in parsed.passages), results, failures)
    if changes and (root := _root(text)):
        changes += _relabelled(text, root, job, by_machine)
        if by_machine and prose.REVIEW_MARK not in text:
            changes += _review_mark(text, root, changes, source.line_end)
    return source.encoded(replaced(text, sorted(changes)))


def _declared_encoding(text: str, job: Job) -> str:
    declaration = _XML_DECLARATION.match(text)
    label = declaration[1] if declaration else None
    label = label or next((label for label, _ in _encoding_tags(text)), "utf-8")
    known = webencodings.lookup(label)  # to a browser, ISO-8859-1 is Windows-1252
    if not known or known.name in ("replacement", "x-user-defined"):
        raise job.error(None, f"it declares the unknown encoding {label[:40]!r}")
    # A declaration that was legible as ASCII is wrong if it says UTF-16.
    return "utf-8" if known.name.startswith("utf-16") else known.codec_info.name


def _encoding_tags(text: str) -> Iterator[tuple[str, Token]]:
    for token in html_tokens.tokens(text[:_DECLARATION_BYTES]):
        if token.type is Type.START_TAG and token.name == "meta":
            found = {name: a.value for name, a in html_tokens.attributes(text, token).items()}
            is_type = found.get("http-equiv", "").lower() == "content-type"
            if found.get("charset"):
                yield found["charset"], token
            elif is_type and (charset := _CHARSET.search(found.get("content", ""))):
                yield charset[1], token


def _root(text: str) -> Token | None:
    """Return the root's start tag, or else the doctype. A fragment has neither."""
    doctype = None
    for token in html_tokens.tokens(text):
        raw = text[token.start : token.end]
        if token.type is Type.START_TAG and token.name == "html":
            return token
        if token.type is Type.OTHER and raw.lower().startswith("<!doctype"):
            doctype = token
        elif token.type is not Type.OTHER and raw.strip():
            break
    return doctype


def _relabelled(text: str, root: Token, job: Job, by_machine: bool) -> Iterator[Replacement]:
    """Change the root's language to a tag such as `de-x-mtfrom-en`, which matches as `de`."""
    label = langcodes.standardize_tag(job.trg)
    if by_machine:
        label += f"-x-mtfrom-{langcodes.standardize_tag(job.src)}"
    for name, (value, start, end) in html_tokens.attributes(text, root).items():
        if root.name == "html" and name in ("lang", "xml:lang"):
            stated = languages.of_label(value.lower().partition("-x-")[0])
            if stated and languages.distance(job.src, stated) is not None:
                yield start, end, label


def _review_mark(
    text: str, root: Token, changes: list[Replacement], line_end: str
) -> list[Replacement]:
    """Put a comment after the encoding's tag, which has to stay within the first 1,024 bytes."""
    at = next((tag.end for _, tag in _encoding_tags(text)), root.end)
    if any(start < at < end for start, end, _ in changes):
        at = root.end
    before = line_end if text.startswith(line_end, at) else ""
    return [(at, at, before + prose.REVIEW_MARK)]
