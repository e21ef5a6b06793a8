"""Checks a gettext catalogue's header, and completes it for the target language."""

import gettext
import re
from collections.abc import Iterator
from pathlib import Path

import langcodes

from mtgraph.documents import paths, plurals, po_entries
from mtgraph.documents.base import Job
from mtgraph.documents.editing import Edit, EncodedText
from mtgraph.documents.po_entries import PlacedEntry
from mtgraph.text import languages

_RULE = re.compile(r"nplurals\s*=\s*(\d{1,2})\s*;\s*plural\s*=([^;]+)")
_ENGLISH = "nplurals=2; plural=(n != 1);"
_MODIFIERS = {"Latn": "@latin", "Cyrl": "@cyrillic", "Arab": "@arabic", "Deva": "@devanagari"}


class Header:
    def __init__(self, entries: list[PlacedEntry], file: EncodedText, job: Job) -> None:
        self._file, self._job = file, job
        self._entry = next((entry for entry in entries if entry.is_header), None)
        lines = self._entry.forms[0].text.split("\n") if self._entry else []
        fields = {k.strip().lower(): v.strip() for k, _, v in (s.partition(":") for s in lines)}
        messages = [entry for entry in entries if not entry.is_header]
        is_blank = not any(form.text for entry in messages for form in entry.forms)
        language = fields.get("language", "")
        language = language if languages.of_label(language) else ""
        is_pot = job.name.lower().endswith(".pot")
        if is_pot and is_blank and languages.distance(job.src, language) is not None:
            language = ""  # Some extractors name the language of the messages.
        # Django leaves the header's language blank, and goes by the folder.
        located = None if is_pot else paths.gettext_language(Path(job.name).absolute())
        job.check_languages(fields.get("x-source-language"), language or located)
        self.is_template = is_blank and not language
        self._changes: dict[str, str] = {}
        if not language:
            self._changes["Language"] = _locale_name(job.trg)
        charset = re.search(r"charset=\s*([\w-]+)", fields.get("content-type", ""))
        if not charset or re.fullmatch("charset|(us-)?ascii", charset[1], re.IGNORECASE):
            self._changes["Content-Type"] = "text/plain; charset=UTF-8"
        # For each plural form, the sample counts that take it. It is empty if no rule is known.
        self.plural_counts = self._plural_counts(fields.get("plural-forms", ""), messages)

    def edits(self) -> Iterator[Edit]:
        if not self._entry:
            fields = {"MIME-Version": "1.0", "Content-Transfer-Encoding": "8bit"} | self._changes
            text = "".join(f"{name}: {value}\n" for name, value in fields.items())
            newline = self._file.newline
            written = po_entries.written("msgstr", text, newline, is_wrapped=False)
            yield Edit(0, 0, f'msgid ""{newline}{written}{newline * 2}')
            return
        if self.is_template:  # Babel compiles no catalogue whose header is fuzzy.
            for comment in self._entry.comments:
                if re.fullmatch(r"#,\s*fuzzy", comment.text):
                    yield Edit(comment.start, self._file.text.index("\n", comment.end) + 1, "")
        if self._changes:
            form = self._entry.forms[0]
            yield Edit(form.start, form.end, self._changed(self._file.text[form.start : form.end]))

    def _changed(self, written: str) -> str:
        """Change the header's msgstr as it is written, so that its other lines stay as they are."""
        newline = self._file.newline
        if not re.search(r'(?:\\n|msgstr\s*")"(?:\s*"")*\Z', written):
            written = written[:-1] + '\\n"'
        for name, value in self._changes.items():
            line = f"{name}: {value}"
            field = rf'(?:(?<=")|(?<=\\n)){name}\s*:(?:[^\\]|\\[^n])*(?=\\n)'
            if found := re.search(field, written, re.IGNORECASE):
                written = written[: found.start()] + line + written[found.end() :]
            else:
                written += f'{newline}"{line}\\n"'
        return written

    def _plural_counts(self, stated: str, messages: list[PlacedEntry]) -> list[list[int]]:
        job, line = self._job, self._entry.line if self._entry else None
        # Extractors give a template a blank rule, or English's.
        is_default = self.is_template and (
            job.name.lower().endswith(".pot")
            or _counts_by_form(stated) == _counts_by_form(_ENGLISH)
        )
        if stated and "INTEGER" not in stated and not is_default:
            if not (counts := _counts_by_form(stated)):
                raise job.error(line, f"Plural-Forms cannot be evaluated: {stated}")
            return counts
        if not (rule := plurals.gettext_rule(job.trg)):
            return []
        counts = _counts_by_form(rule)
        for entry in messages:
            is_translated = entry.get("msgid_plural") is not None and entry.forms[0].text
            if is_translated and len(entry.forms) != len(counts):
                cause = f"this plural has {len(entry.forms)} forms, but {job.trg} has {len(counts)}"
                raise job.error(entry.line, f"{cause}; add Plural-Forms to the header")
        self._changes["Plural-Forms"] = rule
        return counts


def _counts_by_form(rule: str) -> list[list[int]]:
    if not (stated := _RULE.search(rule)):
        return []
    counts: list[list[int]] = [[] for _ in range(int(stated[1]))]
    try:
        # This is the parser of Python's own gettext, which admits nothing but arithmetic.
        form_of = gettext.c2py(stated[2].strip())
        for count in plurals.SAMPLE_COUNTS:
            counts[form_of(count)].append(count)
    except (ValueError, SyntaxError, ZeroDivisionError, IndexError):
        return []
    return counts


def _locale_name(language: str) -> str:
    """Spell a language as gettext does: `pt_BR`, `zh_TW`, `sr@latin`."""
    parsed = langcodes.Language.get(language)
    territory = parsed.maximize().territory if parsed.language == "zh" else parsed.territory
    variant = f"@{parsed.variants[0]}" if parsed.variants else ""
    name = "_".join(filter(None, [parsed.language, territory]))
    return name + _MODIFIERS.get(parsed.script or "", variant)
