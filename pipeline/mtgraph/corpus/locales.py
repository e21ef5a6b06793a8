"""Reads the language in a file's path, as in `de/LC_MESSAGES/app.po` or `messages.pt-BR.xlf`."""

import re
from dataclasses import dataclass

import langcodes

from mtgraph.config import file_names
from mtgraph.config.settings.base import LanguagePair
from mtgraph.text import languages

_LOCALE = re.compile(
    r"(?<![^_.-])([a-z]{2,3})([_-][A-Za-z]{4})?([_-]([A-Za-z]{2}|\d{3}))?(\.UTF-?8)?(@\w+)?$"
)
_BUNDLES = re.compile(r"\.(lproj|xcloc)$")


@dataclass(frozen=True)
class PathLocale:
    written: str
    language: str
    template: str  # the path without it, which the same file has in every language


def in_path(name: str, ours: LanguagePair) -> PathLocale | None:
    """Look at the end of the file's name, and then of each folder's, from the nearest."""
    *folders, file = file_names.uncompressed(name).split("/")
    parts = [*folders, file.rpartition(".")[0] or file]
    is_gettext = bool(file_names.gettext_locale(name))
    for index in [len(parts) - 3] if is_gettext else reversed(range(len(parts))):
        part = _BUNDLES.sub("", parts[index])
        is_file = index == len(folders)
        for start in (m.start() for m in re.finditer("(?<![^_.-])[a-z]", part)):
            if not is_file and start:
                break
            if _is_locale(written := part[start:], ours, is_gettext):
                template = [*parts[:index], part[:start], *parts[index + 1 :]]
                return PathLocale(written, str(languages.of_label(written)), "/".join(template))
    return None


def _is_locale(text: str, ours: LanguagePair, is_certain: bool) -> bool:
    if not (match := _LOCALE.fullmatch(text)) or not languages.canonical(text.partition("@")[0]):
        return False
    language, region = match[1], match[4] or ""
    sides = [side.partition("_")[0] for side in (ours.src, ours.trg)]
    if language in sides:  # `en-de` is a pair of languages, and not the English of Germany.
        return not (region.islower() and region != language and _is_spoken(region))
    return is_certain or _is_spoken(language)


def _is_spoken(code: str) -> bool:
    """Nearly any three letters are some language's code, `app` and `lib` among them."""
    return bool(languages.canonical(code)) and langcodes.get(code).speaking_population() > 0
