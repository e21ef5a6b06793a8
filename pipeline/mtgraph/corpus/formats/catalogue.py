"""What a gettext catalogue holds, whether it was read from a `.po` or a `.mo` file."""

import contextlib
import functools
import gettext
import re
from collections import Counter
from dataclasses import dataclass, field

_CHARSET = re.compile(rb"Content-Type:[^\n]*?charset=\s*([\w-]+)", re.IGNORECASE)
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*(\d{1,2})\s*;\s*plural\s*=([^;]+)")


@dataclass(frozen=True)
class Entry:
    context: str | None
    original: str
    plural: str | None
    translations: list[str]  # one for each plural form
    line: int  # of its `msgid`; in a compiled catalogue, its number
    is_fuzzy: bool = False

    @property
    def is_header(self) -> bool:
        return not self.original and self.context is None


@dataclass(frozen=True)
class PluralRule:
    forms: int
    singular: int  # the form that is used for a count of one


@dataclass
class Catalogue:
    header: dict[str, str] = field(default_factory=dict)  # with its keys in lower case
    entries: list[Entry] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # entries, by cause

    def add(self, entry: Entry) -> None:
        if not entry.is_header:
            self.entries.append(entry)
        elif not self.header:
            fields = (line.partition(":") for line in entry.translations[0].split("\n"))
            self.header = {key.strip().lower(): value.strip() for key, _, value in fields}

    @functools.cached_property
    def plural_rule(self) -> PluralRule | None:
        """The header's `Plural-Forms`, if it has any that can be evaluated."""
        if stated := _PLURAL_FORMS.search(self.header.get("plural-forms", "")):
            # This is the parser of Python's own gettext, which admits nothing but arithmetic.
            with contextlib.suppress(ValueError, SyntaxError, ZeroDivisionError):
                return PluralRule(int(stated[1]), gettext.c2py(stated[2].strip())(1))
        return None


def declared_charset(header: bytes) -> str | None:
    """Returns the header's encoding, unless that is UTF-8, a part of it, or a template's blank."""
    declared = _CHARSET.search(header)
    name = declared[1].decode() if declared else ""
    return None if re.fullmatch(r"|charset|utf.*|(us-)?ascii", name, re.IGNORECASE) else name
