"""The keys that say how to reach a model behind an OpenAI-compatible server."""

from mtgraph.config.schema.declaration import Section


class Endpoint(Section, frozen=True):
    shorthand = "url"

    url: str
    """The server's base address, such as `http://localhost:8000/v1`. Plain text stands for this."""
