"""Whether the two sides of a pair link to the same sites.

This runs in Python, on the few pairs that the rules' quick tests leave in doubt.
"""

import re

from mtgraph.text import messages

_HOST = re.compile(r"(?:https?://(?:www\.)?|www\.)([A-Za-z0-9-]+)")


def urls_differ(src: str, trg: str) -> bool:
    """Compares only the host's first label: a translation may link to its own language's page."""

    def lacks_one_of(text: str, other: str) -> bool:
        hosts = (_HOST.match(url.lower()) for url in messages.urls(other))
        return any(host and len(host[1]) > 2 and host[1] not in text.lower() for host in hosts)

    return lacks_one_of(src, trg) or lacks_one_of(trg, src)
