"""Translates plain text line by line, and hard-wrapped paragraphs as a whole."""

import itertools
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from mtgraph.documents import passages, prose
from mtgraph.documents.base import Job, NotForModelError
from mtgraph.models.tokenizers.slots import replaced
from mtgraph.text import sentences

_MOST_MIB = 16
_NOT_PROSE = re.compile(r"(?:CMakeLists|robots|(?:requirements|constraints)(?:[-_.].*)?)\.txt")
_PREFIX = re.compile(
    r"(?P<indentation>(?:\s|>+(?=\s))*+)(?P<bullet>(?:[-*+•–#]+|\(?\d{1,2}[.)]|\(?[a-z]\))\s++)?"
)
_CELL = re.compile(r"\S++(?:(?:[^\S\t\f]{1,2})\S++)*+")  # a tab or three spaces part columns
_SENTENCE_END = re.compile(r"""[.!?:…。！？؟।][\s"'”’»«)\]」]{0,4}\Z""")
_SPACE = re.compile(" ")
# The widths, in columns, at which people wrap text.
_NARROWEST, _USUAL_NARROWEST, _WIDEST = 40, 60, 160
_FULL = 0.8  # of the width, which a line reaches with the next word if it was wrapped


class _Line(NamedTuple):
    start: int  # of its words
    text: str
    indentation: str
    bullet: str

    @property
    def columns(self) -> int:
        return prose.columns(f"{self.indentation}{self.bullet}".expandtabs() + self.text)

    @property
    def is_prose(self) -> bool:
        return passages.has_words(self.text) and bool(_CELL.fullmatch(self.text))


def translate(content: bytes, job: Job) -> bytes:
    """Return the translated text, with the same blank lines, indentation and line ends."""
    if _NOT_PROSE.fullmatch(PurePath(job.name).name):
        raise NotForModelError(f"{job.name}: a file of this name is for programs to read")
    source = prose.Source(content, job, _MOST_MIB)
    units = list(_units(source))
    is_spaced = sentences.has_word_spaces(job.src)
    texts = [_joined(lines, is_spaced) for lines in units]
    for lines, text in zip(units, texts, strict=True):
        source.check_length(lines[0].start, len(text))
    results = job.translated(texts)
    changes, failures = [], {}
    for index, (lines, text, result) in enumerate(zip(units, texts, results, strict=True)):
        if not (translation := passages.one_line(result.text)):
            failures[index] = "the model gave no text"
        elif translation != passages.one_line(text):
            end = lines[-1].start + len(lines[-1].text)
            changes.append((lines[0].start, end, _wrapped(translation, lines, source.line_end)))
    source.count((lines[0].start for lines in units), results, failures)
    return source.encoded(replaced(source.text, changes))


def _units(source: prose.Source) -> Iterator[list[_Line]]:
    """Yield what is translated as one text: a paragraph, a line, or a cell of a line."""
    for lines in _groups(source):
        if lines[0].is_prose:
            yield from _paragraphs(lines)
        else:
            for cell in _CELL.finditer(lines[0].text):
                if passages.has_words(cell[0]):
                    yield [_Line(lines[0].start + cell.start(), cell[0], "", "")]


def _groups(source: prose.Source) -> Iterator[list[_Line]]:
    """Yield runs of lines that are indented alike, but for the first, and have one bullet."""
    group: list[_Line] = []
    for start, text in zip(source.line_starts, prose.LINE_END.split(source.text), strict=True):
        prefix = _PREFIX.match(text)
        assert prefix
        words = text[prefix.end() :].rstrip()
        line = _Line(start + prefix.end(), words, prefix["indentation"], prefix["bullet"] or "")
        is_aligned = len(group) < 2 or line.indentation == group[-1].indentation
        if group and not (is_aligned and group[-1].is_prose and line.is_prose and not line.bullet):
            yield group
            group = []
        group.append(line)
    yield group


def _paragraphs(lines: list[_Line]) -> Iterator[list[_Line]]:
    """Join lines only if most are full and one breaks a sentence, unlike those of a corpus."""
    width = max(line.columns for line in lines)
    pairs = list(itertools.pairwise(lines))
    full = [a.columns + 1 + len(b.text.partition(" ")[0]) > _FULL * width for a, b in pairs]
    going_on = [
        b.text
        for (a, b), is_full in zip(pairs, full, strict=True)
        if is_full and not _SENTENCE_END.search(a.text)
    ]
    # A sentence may go on with a capital, or in a script without case.
    breaks_sentence = any(text[0].islower() for text in going_on) or (
        width >= _USUAL_NARROWEST
        and 2 * len(going_on) > len(pairs)
        and bool(_SENTENCE_END.search(lines[-1].text))
    )
    is_wrapped = (
        _NARROWEST <= width <= _WIDEST and breaks_sentence and 3 * sum(full) >= 2 * len(full)
    )
    paragraph = [lines[0]]
    for line, follows_full in zip(lines[1:], full, strict=True):
        if not (is_wrapped and follows_full):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _joined(lines: list[_Line], is_spaced: bool) -> str:
    parts = [lines[0].text]
    for before, line in itertools.pairwise(lines):
        is_hyphenated = before.text.endswith("-") and before.text[-2:-1].isalpha()
        is_latin = before.text[-1].isascii() and line.text[0].isascii()
        parts += [" " if (is_spaced or is_latin) and not is_hyphenated else "", line.text]
    return "".join(parts)


def _wrapped(translation: str, lines: list[_Line], line_end: str) -> str:
    if len(lines) == 1:
        return translation
    first, indentation = lines[0], lines[1].indentation
    margin = prose.columns(indentation.expandtabs())
    width = max(line.columns for line in lines) - margin
    taken = first.columns - prose.columns(first.text) - margin
    return (line_end + indentation).join(prose.filled_lines(translation, width, _SPACE, taken))
