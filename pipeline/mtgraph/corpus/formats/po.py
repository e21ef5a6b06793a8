"""Parses gettext's `.po` files as `msgfmt` does, but goes on after an entry that is malformed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mtgraph.corpus import compression
from mtgraph.corpus.formats.catalogue import Catalogue, Entry, declared_charset
from mtgraph.corpus.text import read_lines
from mtgraph.errors import DataError

_HEADER_BYTES = 1 << 20  # Long lists of translators come before the header.
TOKEN = re.compile(
    r'\s*+(?:"(?P<string>(?:[^"\\]++|\\.)*+)"'
    r"|(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d+\s*\])?|domain)(?!\w)"
    r"|(?P<comment>#.*)|(?P<junk>.+))"
)
_ESCAPE = re.compile(r'((?:\\[0-7]{1,3}|\\x[0-9A-Fa-f]{1,2})+)|\\([abfnrtv"\\])')
_ESCAPED = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))
_OBSOLETE = re.compile(r"#~\s*msgid\b")
_FUZZY = re.compile(r"#[,=](?:.*[,\s])?fuzzy\s*(?:,|\s|$)")


@dataclass
class _Block:
    """The lines of one entry."""

    line: int
    fields: list[tuple[str, list[str]]] = field(default_factory=list)  # keywords, and their strings
    is_fuzzy: bool = False
    is_obsolete: bool = False
    junk_line: int | None = None
    original_line: int = 0

    @property
    def has_translation(self) -> bool:
        return bool(self.fields) and self.fields[-1][0].startswith(("msgstr", "domain"))


def load(path: Path, encoding: str | None) -> Catalogue:
    encoding = encoding or declared_charset(compression.head(path, _HEADER_BYTES))
    catalogue = Catalogue()
    first_fault = None
    for block in _blocks(read_lines(path, encoding)):
        if block.is_obsolete:
            catalogue.skipped["obsolete"] += 1
        elif entry := _entry(block, encoding or "utf-8"):
            catalogue.add(entry)
        elif block.junk_line or any(keyword != "domain" for keyword, _ in block.fields):
            line = block.junk_line or block.line
            if not catalogue.header and not catalogue.entries and ("msgid", [""]) in block.fields:
                raise DataError(f"{path}:{line}: the header of this gettext catalogue is malformed")
            first_fault = first_fault or line
            catalogue.skipped["malformed"] += 1
    if first_fault and not catalogue.entries:
        raise DataError(f"{path}:{first_fault}: not a gettext catalogue")
    return catalogue


def _blocks(lines: Iterator[str]) -> Iterator[_Block]:
    block, follows_blank = _Block(1), False
    for number, line in enumerate(lines, 1):
        for token in TOKEN.finditer(line := line.strip()):
            kind = str(token.lastgroup)
            text = token[kind]
            if _starts_entry(block, kind, text, follows_blank):
                yield block
                block = _Block(number)
            if kind == "keyword":
                block.fields.append(("".join(text.split()), []))
                if text == "msgid":
                    block.original_line = number
            elif kind == "string" and block.fields:
                block.fields[-1][1].append(text)
            elif kind != "comment":
                block.junk_line = block.junk_line or number
            elif _FUZZY.match(text):
                block.is_fuzzy = True
            elif _OBSOLETE.match(text) and not block.fields:
                block.is_obsolete = True
                yield block
                block = _Block(number)
            follows_blank = False
        follows_blank = not line
    yield block


def _starts_entry(block: _Block, kind: str, text: str, follows_blank: bool) -> bool:
    if kind == "string" or (kind == "keyword" and text.startswith(("msgstr", "msgid_plural"))):
        return False
    if kind == "junk":
        return follows_blank and block.has_translation
    if block.has_translation or (follows_blank and block.junk_line):
        return True
    has_original = any(keyword == "msgid" for keyword, _ in block.fields[:2])
    return has_original and (kind == "keyword" or follows_blank)


def _entry(block: _Block, encoding: str) -> Entry | None:
    """Returns the entry, unless the block is none or is malformed."""
    if block.junk_line or not all(strings for _, strings in block.fields):
        return None
    keywords = [keyword for keyword, _ in block.fields]
    expected = ["msgctxt", "msgid"] if "msgctxt" in keywords else ["msgid"]
    if "msgid_plural" in keywords:
        expected.append("msgid_plural")
        forms = [f"msgstr[{index}]" for index in range(max(1, len(keywords) - len(expected)))]
    else:
        forms = ["msgstr"]
    if sorted(keywords) != sorted(expected + forms):
        return None
    try:
        texts = {keyword: unescaped(strings, encoding) for keyword, strings in block.fields}
    except UnicodeError:
        return None
    translations = [texts[form] for form in forms]
    context, plural = texts.get("msgctxt"), texts.get("msgid_plural")
    return Entry(context, texts["msgid"], plural, translations, block.original_line, block.is_fuzzy)


def unescaped(strings: list[str], encoding: str) -> str:
    def replacement(escape: re.Match[str]) -> str:
        if escape[2]:
            return _ESCAPED[escape[2]]
        # Numeric escapes are bytes in the file's own encoding.
        return escape[1].encode().decode("unicode_escape").encode("latin-1").decode(encoding)

    return _ESCAPE.sub(replacement, "".join(strings))
