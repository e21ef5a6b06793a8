"""Shows an XLIFF segment to the model, and writes its translation with the source's own codes.

Each inline code becomes a numbered tag: `<1>` and `</1>` for a pair, and `<2/>` for one alone.
"""

import itertools
import re
from collections import Counter
from dataclasses import dataclass

from mtgraph.documents import xml_tree
from mtgraph.documents.editing import EncodedText
from mtgraph.documents.xml_tree import Element
from mtgraph.text import messages

_SPANS = ("g", "pc", "mrk")  # What other inline elements enclose is native code.
_STARTS, _ENDS = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")
_PROTECTED_MARKS = ("protected", "x-sdl-deleted")
_TAG = re.compile(r"(</?\d+/?>)")
_INDENTED_BREAK = re.compile(r"(?<=\S)[ \t]*+\n[ \t]++(?=\S)")


@dataclass
class Scope:
    """What a unit's segments inherit. An annotation may reach from one segment into the next."""

    translate: bool
    keeps_space: bool
    annotations: dict[str, bool]  # the open ones that say whether to translate, by id

    @property
    def translates(self) -> bool:
        return next(reversed(self.annotations.values()), self.translate)


class Inline:
    def __init__(self, source: Element, scope: Scope, file: EncodedText, may_repeat: bool) -> None:
        """With `may_repeat`, a code may stand in more branches of a plural than in the source."""
        self._file, self._scope, self._may_repeat = file, scope, may_repeat
        space = source.attributes.get("xml:space")
        self._keeps_space = space == "preserve" if space else scope.keeps_space
        taken = set(re.findall(r"</?(\d+)/?>", source.text()))
        self._numbers = (n for n in map(str, itertools.count(1)) if n not in taken)
        self._codes: dict[str, str] = {}  # the XML of each tag
        self._spans: set[str] = set()  # the numbers of the pairs that are one element
        self._fixed: list[str] = []  # the tags that may not be reordered
        self._open: dict[str, str] = {}  # the numbers of start codes, by what links their ends
        self._is_cdata = not source.children and file.text.startswith(
            "<![CDATA[", source.content_start
        )
        self.has_words = False  # that are to be translated
        self.text = self._read(source)
        self.is_locked = not self.has_words and not (scope.translates and self._codes)

    def fault(self, translation: str) -> str | None:
        ours, theirs = self._tags(self.text), self._tags(translation)
        may_repeat = self._may_repeat and messages.read(self.text).choices
        if set(ours) != set(theirs) or (Counter(ours) != Counter(theirs) and not may_repeat):
            return "the translation does not have each inline code once"
        if [tag for tag in dict.fromkeys(theirs) if tag in self._fixed] != self._fixed:
            return "the translation moves codes that may not be reordered"
        return None if self._is_nested(theirs) else "the translation's inline codes do not nest"

    def written(self, translation: str) -> str:
        # Character references mean nothing in CDATA, so its encoding must have every letter.
        fits_cdata = self._file.encoding.startswith("utf") and not re.search(r"]]>|\r", translation)
        if self._is_cdata and fits_cdata and not self._codes:
            return "<![CDATA[" + translation.replace("\n", self._file.newline) + "]]>"
        return "".join(
            self._codes.get(part) or xml_tree.escaped(part, self._file.newline)
            for part in _TAG.split(translation)
        )

    def _tags(self, text: str) -> list[str]:
        return [tag for tag in _TAG.findall(text) if tag in self._codes]

    def _is_nested(self, tags: list[str]) -> bool:
        """Tell whether elements nest, and whether other pairs, which may cross, start first."""
        elements: list[str] = []
        started = set()
        for tag in tags:
            number = tag.strip("</>")
            if not tag.startswith("</"):
                started.add(number)
                elements += [number] if number in self._spans else []
            elif number in self._spans:
                if not elements or elements.pop() != number:
                    return False
            elif f"<{number}>" in self._codes and number not in started:
                return False
        return not elements

    def _read(self, parent: Element) -> str:
        return "".join(
            self._of_text(part) if isinstance(part, str) else self._of_element(part)
            for part in parent.content
        )

    def _of_text(self, text: str) -> str:
        if text.strip() and not self._scope.translates:
            written = xml_tree.escaped(text.strip(), self._file.newline)
            return text.replace(text.strip(), self._code(f"<{next(self._numbers)}/>", written), 1)
        self.has_words |= bool(text.strip())
        return text if self._keeps_space else _INDENTED_BREAK.sub(" ", text)

    def _of_element(self, element: Element) -> str:
        text, attributes = self._file.text, element.attributes
        annotations = self._scope.annotations
        stated = attributes.get("translate")
        is_protected = attributes.get("mtype") in _PROTECTED_MARKS or (
            stated == "no"
            and not any(e.attributes.get("translate") == "yes" for e in element.descendants())
        )
        if element.name in _SPANS and element.content and not is_protected:
            number = next(self._numbers)
            self._spans.add(number)
            start = self._code(f"<{number}>", text[element.start : element.content_start], element)
            if stated:
                annotations[f"at {element.start}"] = stated == "yes"
            inner = self._read(element)
            annotations.pop(f"at {element.start}", None)
            return (
                start + inner + self._code(f"</{number}>", text[element.content_end : element.end])
            )
        link = next(filter(None, map(attributes.get, ("startRef", "rid", "id"))), "")
        if element.name == "sm" and stated:
            annotations[link] = stated == "yes"
        elif element.name == "em":
            annotations.pop(link, None)
        if element.name in _STARTS:
            self._open[link] = next(self._numbers)
            tag = f"<{self._open[link]}>"
        elif element.name in _ENDS:
            tag = f"</{self._open.pop(link, None) or next(self._numbers)}>"
        else:
            tag = f"<{next(self._numbers)}/>"
        return self._code(tag, text[element.start : element.end], element)

    def _code(self, tag: str, xml: str, element: Element | None = None) -> str:
        self._codes[tag] = xml
        if element and element.attributes.get("canReorder", "yes") != "yes":
            self._fixed.append(tag)
        return tag
