"""The formats that `translate` takes, by suffix."""

from importlib import import_module
from pathlib import PurePath
from typing import cast

from mtgraph.documents.base import Format

# Each value is a module of this package, which is imported when a file needs it.
SUFFIXES = {
    ".po": "gettext",
    ".pot": "gettext",
    ".xlf": "xliff",
    ".xliff": "xliff",
    ".sdlxliff": "xliff",
    ".mqxliff": "xliff",
    ".json": "json_catalogue",
    ".arb": "json_catalogue",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "plain_text",
}


def format_of(path: PurePath) -> Format:
    return cast(Format, import_module(f"mtgraph.documents.{SUFFIXES[path.suffix.lower()]}"))


def is_bilingual(path: PurePath) -> bool:
    """Tell whether such a file holds its translations beside their sources."""
    return SUFFIXES.get(path.suffix.lower()) in ("gettext", "xliff")


def can_update(path: PurePath) -> bool:
    """Tell whether this format adds to an earlier output."""
    return SUFFIXES.get(path.suffix.lower()) == "json_catalogue"
