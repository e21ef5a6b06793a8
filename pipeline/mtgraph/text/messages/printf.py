"""Which of a program's arguments each printf variable takes."""

import re

from mtgraph.text.messages.parts import Span

# Neither glibc's %m nor Qt's %n takes an argument.
_ARGUMENT = re.compile(
    r"%(?:(?P<position>\d+)\$)?[-+#',.*$\dI]*(?P<type>(?:hh?|ll?|[qjztL])?[A-Za-lo-z@]|<PRI\w+>)"
)
_STRFTIME = re.compile(r"%[-0]?[aAbBHIjklMyYzZ]")


def arguments(spans: list[Span]) -> list[tuple[int, str]]:
    """Returns the position and the type of each variable. Those without `1$` count in order.

    A date's format has none, since its fields may come in any order.
    """
    variables = [span.text for span in spans]
    if any(map(_STRFTIME.fullmatch, variables)):
        return []
    found, taken = [], 0
    for match in filter(None, map(_ARGUMENT.fullmatch, variables)):
        if not match["position"]:
            taken += 1 + match[0].count("*")  # a star takes the width from an argument
        found.append((int(match["position"] or taken), match["type"]))
    return found
