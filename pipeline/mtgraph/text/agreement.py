"""What the two sides of a good pair have in common: numbers and addresses.

These run in Python, on the few pairs that the rules' quick tests leave in doubt.
"""

import re
import unicodedata

from mtgraph.text import messages

_HOST = re.compile(r"(?:https?://(?:www\.)?|www\.)([A-Za-z0-9-]+)")
NUMBER = re.compile(r"\d+(?:[.,:'\s]\d+)*")
_HOURS = range(13, 25)


def numbers_differ(src: str, trg: str) -> bool:
    """Tells whether both sides have numbers, and share none. One alone may spell its number out."""
    ours, theirs = readings(src), readings(trg)
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def readings(text: str) -> set[str]:
    """Returns each reading of each number, without zeros: 1,200,000 is 1.2 million, and 120万."""
    found = set()
    for number in NUMBER.findall(text):
        parts = [
            "".join(str(unicodedata.digit(d)) for d in part) for part in re.findall(r"\d+", number)
        ]
        found |= {digits.strip("0") or "0" for digits in [*parts, "".join(parts)]}
        if len(parts[0]) == 2 and int(parts[0]) in _HOURS:  # 15 Uhr is 3 pm
            found.add(str(int(parts[0]) - 12).strip("0"))
    return found


def urls_differ(src: str, trg: str) -> bool:
    """Compares only the host's first label: a translation may link to its own language's page."""

    def lacks_one_of(text: str, other: str) -> bool:
        hosts = (_HOST.match(url.lower()) for url in messages.urls(other))
        return any(host and len(host[1]) > 2 and host[1] not in text.lower() for host in hosts)

    return lacks_one_of(src, trg) or lacks_one_of(trg, src)
