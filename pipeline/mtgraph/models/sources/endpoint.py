"""A model behind a chat server. Its folder says what it is asked, and no request is sent here."""

from mtgraph.models.formats import endpoint_folder
from mtgraph.models.sources.base import Request


def fetch(request: Request) -> dict[str, str]:
    settings = request.settings
    assert settings.chat
    endpoint_folder.write(request.output, settings.src, settings.trg, settings.chat)
    return {"endpoint": settings.chat.url}
