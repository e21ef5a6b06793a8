"""Translators whose output a test can predict, for the formats that `translate` takes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePath

from mtgraph.documents import formats
from mtgraph.documents.base import Job
from mtgraph.inference.memory import Memory
from mtgraph.inference.texts import Translated

# In Polish, the word for files depends on the number before it.
_POLISH = {"1 file": "1 plik", "2 files": "2 pliki", "5 files": "5 plików", "files": "pliki?"}


def polish(text):
    return re.sub("|".join(_POLISH), lambda found: _POLISH[found[0]], text)


@dataclass
class Translator:
    """It copies its input, unless it is given a function or has a match in its memory."""

    function: Callable[[str], str] = str
    trg: str = "de"
    src: str = "en"
    remembered: dict[str, str] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)

    def translated(self, texts):
        self.asked += texts
        memory = Memory()
        for pair in self.remembered.items():
            memory.add(*pair)
        return [
            Translated(match, "memory")
            if (match := memory.match(text))
            else Translated(self.function(text), "machine")
            for text in texts
        ]


def translated(name, content, translator=None, earlier=None):
    """Returns the output, as text if the content is text, and the summary."""
    job = Job(translator or Translator(), name, earlier and earlier.encode())
    data = content.encode() if isinstance(content, str) else content
    output = formats.format_of(PurePath(name)).translate(data, job)
    return output.decode() if isinstance(content, str) else output, job.summary
