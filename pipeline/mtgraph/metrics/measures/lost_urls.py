from mtgraph.metrics.behaviour import check, share_lost
from mtgraph.text import messages


def lost_urls(source: str, translation: str) -> float:
    """Returns the share of the source's URLs and e-mail addresses that is lost or altered."""
    return share_lost(_addresses(source), _addresses(translation))


def _addresses(text: str) -> list[str]:
    emails = messages.read(text).of(messages.Kind.EMAIL)
    return messages.urls(text) + [email.text for email in emails]


METRIC = check(lost_urls, applies_to=_addresses, signature="lost-urls:2")
