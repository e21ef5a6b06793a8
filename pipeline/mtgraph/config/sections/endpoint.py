"""The keys that say how to reach a model behind an OpenAI-compatible server, and what to ask it."""

import difflib
import json
import re
from typing import Annotated, Any
from urllib.parse import urlsplit

import voluptuous as vol

from mtgraph.config.schema.declaration import Count, CountOrZero, Section
from mtgraph.config.schema.validators import Anything, MappingOf, Normalised, Number, Text
from mtgraph.config.settings.fetch_model import PROMPT_FIELDS, Chat
from mtgraph.config.settings.translate import Access

_PROMPT = (
    "Translate the following text from {source-language} to {target-language}. "
    "Reply with the translation alone.\n\n{text}"
)
_OWN_PARAMETERS = ("model", "messages", "n", "stream")


def checked_url(value: object) -> str:
    """Return the base address in its one spelling. No message repeats it: it may hold a key."""
    url = value if isinstance(value, str) else ""
    if re.search("[@?#]", url):
        raise vol.Invalid(
            "the address must hold no credentials, query or fragment; "
            "the key comes from the environment"
        )
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable() or re.search(r"[\s\\]", url):
        raise vol.Invalid("expected a server's base address, such as http://localhost:8000/v1")
    return url.rstrip("/").removesuffix("/chat/completions")


def checked_variable(value: object) -> str:
    """No message repeats the value, since it may be the key itself."""
    if not isinstance(value, str) or not re.fullmatch("none|[A-Z_][A-Z0-9_]*", value):
        raise vol.Invalid(
            "expected `none`, or the name of an environment variable in capitals, such as "
            "VLLM_API_KEY; the key itself belongs in that variable"
        )
    return value


def _message(value: object) -> str:
    text = Text()(value)
    for name in re.findall(r"\{([\w -]+)\}", text):
        similar = difflib.get_close_matches(name.lower(), PROMPT_FIELDS, n=1, cutoff=0.85)
        if similar and name not in PROMPT_FIELDS:
            raise vol.Invalid(f"{{{name}}} would be sent as it is; did you mean {{{similar[0]}}}?")
    return text


def _prompt(value: object) -> str:
    if "{text}" not in (text := _message(value)):
        raise vol.Invalid("the prompt needs {text}, where the line to translate goes")
    return text


def _parameter(name: object) -> str:
    if name in _OWN_PARAMETERS:
        raise vol.Invalid("mtgraph sets this field itself")
    return str(name)


class Endpoint(Section, frozen=True):
    shorthand = "url"

    url: Annotated[str, Normalised(checked_url)]
    """The server's base address, such as `http://localhost:8000/v1`. Plain text stands for this."""
    prompt: Annotated[str | None, Normalised(_prompt)] = None
    """The message for each line, in which `{text}`, `{source-language}` and `{target-language}`
    are filled in. Other braces are sent as they are. The default asks for the translation alone."""
    system: Annotated[str | None, Normalised(_message)] = None
    """A system message, which is filled in likewise. By default there is none."""
    temperature: Annotated[float, Number(0, 2)] = 0.7
    """The temperature of a line's further candidates. The first has 0, unless all are sampled."""
    max_tokens: Count | None = None
    """The most tokens of a reply. By default, 64 and two for each byte of the line."""
    parameters: Annotated[dict[str, Any], MappingOf(Anything(), _parameter)] = {}
    """Further fields of each request, such as `top_p`. A null removes one that mtgraph sends."""
    key_variable: Annotated[str | None, Normalised(checked_variable)] = None
    """The environment variable that holds the key, or `none` to send no key. By default,
    `OPENAI_API_KEY` is sent if it is set."""
    concurrency: Annotated[int, Number(1, 256)] = 8
    """The most requests that one task has under way at a time."""
    max_requests: Count | None = None
    """The most requests of one task, counting its retries and its earlier attempts. A task that
    reaches this fails, and goes on once it is raised. By default there is no cap."""
    retries: CountOrZero = 8
    """How often a request is repeated while the server is busy, fails or cannot be reached."""
    timeout: Count = 300
    """The seconds to wait for a reply."""

    def chat(self, name: str) -> Chat:
        """Return the keys that can change a translation, and so enter the digests."""
        # YAML has dates and keys that are numbers, and a request has not.
        parameters = json.loads(json.dumps(self.parameters, default=str))
        prompt, sampling = self.prompt or _PROMPT, (self.temperature, self.max_tokens)
        return Chat(name, self.url, prompt, self.system, *sampling, parameters)

    def access(self) -> Access:
        """Return the keys that a task needs to reach the server. They enter no digest."""
        limits = self.concurrency, self.max_requests, self.retries, self.timeout
        return Access(self.url, self.key_variable, *limits)
