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
    ".json": "json_catalogue",
    ".arb": "json_catalogue",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "plain_text",
}


def format_of(path: PurePath) -> Format | None:
    name = SUFFIXES.get(path.suffix.lower())
    return cast(Format, import_module(f"mtgraph.documents.{name}")) if name else None
