"""Checks a translation against gettext's format flags, at least as strictly as `msgfmt -c`."""

import re
import string
from collections.abc import Collection, Hashable

_PRINTF_LANGUAGES = {
    *("awk", "boost", "c", "elisp", "gcc-internal", "java-printf", "javascript", "lua", "objc"),
    *("perl", "php", "python", "ruby", "tcl"),
}
_BRACE_LANGUAGES = {"c++", "csharp", "java", "python-brace", "rust"}
_DIRECTIVE = re.compile(
    r"%(?:%|(?:\((?P<name>[^()]*)\)|(?P<position>\d+)\$|(?P<ruby><\w+>(?=[-+#\d.]*[a-z])))?"
    r"(?P<options>[-+ #0'\d.*$]*)(?P<type><PRI\w+>|\{\w+\}|(?:hh?|ll?|[qjztL])?[A-Za-z@]|))"
)
_LANGUAGE = re.compile(r"(?:possible-)?(.*)-format")


def fault(source: str, translation: str, flags: Collection[str]) -> str | None:
    for flag in flags:
        language = match[1] if (match := _LANGUAGE.fullmatch(flag)) else ""
        if language in _PRINTF_LANGUAGES:
            # Python has no numbered arguments.
            is_sound = _directives(source) == _directives(translation) and not (
                language == "python"
                and any(d["position"] for d in _DIRECTIVE.finditer(translation))
            )
        elif language in _BRACE_LANGUAGES:
            is_sound = _fields(source) == _fields(translation)
        else:
            continue
        if not is_sound:
            return f"the translation does not have the source's {language}-format directives"
    return None


def may_stand_for(singular: str, plural: str, flags: Collection[str]) -> bool:
    """Tell whether msgfmt, which holds each form against the plural, would take the singular."""
    languages = {match[1] for match in map(_LANGUAGE.fullmatch, flags) if match}
    if languages & _BRACE_LANGUAGES:
        fields = _fields(singular), _fields(plural)
        return bool(fields[0] and fields[1] and fields[0][0] <= fields[1][0])
    ours, theirs = _directives(singular), _directives(plural)
    if "python" in languages and "%(" not in plural:  # A tuple's arguments must all be used.
        return ours == theirs
    return ours <= theirs or not languages & _PRINTF_LANGUAGES


def _directives(text: str) -> set[Hashable]:
    """Return each argument with its type. A percent sign that is no directive counts as well."""
    found: set[Hashable] = set()
    taken, is_numbered = 0, False
    for directive in _DIRECTIVE.finditer(text):
        if directive[0] == "%%":
            continue
        if name := directive["name"] or directive["ruby"]:
            found.add((name, directive["type"]))
        elif directive["position"]:
            is_numbered = True
            found.add((int(directive["position"]), directive["type"]))
        elif directive["type"] == "m" or directive["type"].startswith("{"):
            found.add(directive["type"])
        else:
            taken += 1 + directive["options"].count("*")
            found.add((taken, directive["type"]))
    if taken and is_numbered:
        found.add("numbered and unnumbered")
    return found


def _fields(text: str) -> tuple[set[Hashable], int] | None:
    """Return the named fields and the number of unnamed ones, or None if a brace is unmatched."""
    try:
        fields = [field[1:] for field in string.Formatter().parse(text) if field[1] is not None]
    except ValueError:
        return None
    return set(fields), sum(not name for name, _, _ in fields)
