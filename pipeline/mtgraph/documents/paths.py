"""The languages that paths name, and the name that a translation gets."""

import re
from pathlib import PurePath

import langcodes

from mtgraph.text import languages

# Three letters alone are too often a word, such as `app`, `doc` or `src`.
_TAG = (
    r"(?:[a-z]{2}|[a-z]{3}(?=[-_][A-Z]))(?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Z]{2}|\d{3}))?(?:@\w+)?"
)
_NAME = re.compile(rf"(?:.*[._])??(?P<tag>{_TAG})")


def language_of(name: str) -> str | None:
    """Return the language of a folder or a stem such as `de`, `guide.pt-BR` or `app_de`."""
    found = _NAME.fullmatch(name)
    return found["tag"] if found and languages.canonical(found["tag"]) else None


def gettext_language(path: PurePath) -> str | None:
    """Return the language of `de/LC_MESSAGES/django.po` or `de.po`."""
    name = path.parent.parent.name if path.parent.name == "LC_MESSAGES" else path.stem
    return name if path.parent.name == "LC_MESSAGES" or language_of(name) == name else None


def is_in(language: str, tag: str | None) -> bool:
    return bool(tag) and languages.distance(language, str(tag)) is not None


def renamed(name: str, src: str, trg: str) -> str:
    """Put the target language in place of the source, if the folder or stem names that."""
    tag = src if name == src else language_of(name)
    if not tag or not is_in(src, tag):
        return name
    prefix = name.removesuffix(tag)
    spelling = str(langcodes.Language.get(trg))
    return prefix + (spelling.replace("-", "_") if "_" in prefix[-1:] + tag else spelling)


def beside(name: str, src: str, trg: str) -> str:
    """Return a name for the translation that differs from its source's."""
    if (other := renamed(name, src, trg)) != name:
        return other
    return (
        f"{name}.{'translated' if is_in(trg, language_of(name)) else langcodes.Language.get(trg)}"
    )
