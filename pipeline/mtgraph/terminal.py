"""Shows control characters as escapes, so that a name or a field cannot command a terminal."""

import re
import sys
from typing import Any, TextIO, cast

# All controls but tab and newline, the marks that reverse the direction of any text, and the
# bytes of a file name that is not UTF-8.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\udc80-\udcff]")


def escaped(text: str) -> str:
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def escape_output() -> None:
    """From now on, text that is written to stdout and stderr is escaped, and bytes are not."""
    sys.stdout = cast(TextIO, _EscapingStream(unescaped(sys.stdout)))
    sys.stderr = cast(TextIO, _EscapingStream(unescaped(sys.stderr)))


def unescaped(stream: TextIO) -> TextIO:
    """Returns the stream for a writer that has colours of its own, and escapes its text itself."""
    return stream.unescaped if isinstance(stream, _EscapingStream) else stream


class _EscapingStream:
    def __init__(self, stream: TextIO) -> None:
        self.unescaped = stream

    def write(self, text: str) -> int:
        # The libraries' progress bars start each update with a carriage return.
        start = int(text.startswith("\r"))
        self.unescaped.write(text[:start] + escaped(text[start:]))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unescaped, name)
