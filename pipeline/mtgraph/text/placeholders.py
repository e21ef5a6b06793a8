"""Inline tags and format placeholders: what a translation must carry over unchanged."""

import re

MARKS = "<%{"  # one of these is in each
TAG = (
    r"</?(?:[A-Za-z][\w:.-]*(?:\s+[\w:.-]+(?:\s*=\s*(?:\"[^\"]*\"|'[^']*'|[^\s<>]+))?)*\s*|\d+)/?>"
)
_PRINTF = r"%(?:\(\w+\)|\d+\$)?[-+#0]?\d*(?:\.\d+)?(?:ll|l|h|z)?[sdifuxXeEgGcr@]"
_BRACES = r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|[$%]?\{ ?[$-]?[\w.]*(?:[:!][^{} ]*)? ?\}"
# In the syntax that Python's and polars' engines share.
PATTERN = f"{TAG}|{_BRACES}|{_PRINTF}|%[1-9]"

# "100%ig" and a URL's "%20" only look like one.
_PLACEHOLDER = re.compile(
    rf"{TAG}|{_BRACES}|%%|(?<![0-9])(?:{_PRINTF}(?![a-z]{{2}})|%[1-9](?![0-9A-Fa-f]))"
)
_URL = re.compile(r"\w://\S*$")


def find(text: str) -> list[re.Match[str]]:
    if not any(mark in text for mark in MARKS):
        return []
    return [
        match
        for match in _PLACEHOLDER.finditer(text)
        if match[0] != "%%" and not _is_escape_in_url(text, match)
    ]


def are_all(text: str) -> bool:
    """Tells whether the text is one or more placeholders, and nothing else."""
    return bool(text) and "".join(match[0] for match in find(text)) == text


def _is_escape_in_url(text: str, match: re.Match[str]) -> bool:
    is_escape = re.match("%[0-9A-Fa-f]{2}", text[match.start() : match.start() + 3])
    return bool(is_escape and _URL.search(text[max(0, match.start() - 2000) : match.start()]))
