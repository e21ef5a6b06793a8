from typing import Any

from mtgraph.config.settings.base import Record

CHAT_FILE = "endpoint.json"  # in the folder of a model that a server runs
PROMPT_FIELDS = ("text", "source-language", "target-language")


class Chat(Record, frozen=True):
    """A model behind a chat server, and what it is asked."""

    name: str
    url: str  # It tells models apart. Requests go only to the address in an `Access`.
    prompt: str
    system: str | None
    temperature: float  # of a line's further candidates
    max_tokens: int | None
    parameters: dict[str, Any]


class Settings(Record, frozen=True):
    folder: str  # the output's name
    address: str | None  # a URL or a name on the Hub; none for files among the inputs
    revision: str | None = None
    sha256: str | None = None
    src: str = ""  # empty for a model that serves any language pair
    trg: str = ""
    prefix: str | None = None
    src_token: str | None = None
    trg_token: str | None = None
    vocabulary: list[str] = []  # URLs, where a Marian model's is not beside it
    needs_pair: bool | None = None  # whether a model of another language pair is an error
    chat: Chat | None = None  # for an `api:` address
