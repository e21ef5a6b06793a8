"""Asks an OpenAI-compatible server for chat completions, from several threads at once.

The `openai` library is not used, because its retries could not be counted against a cap, and its
version would enter the digests: an upgrade would have every line paid for again.
"""

import contextlib
import email.utils
import json
import random
import re
import threading
import time
from collections.abc import Callable, Mapping
from datetime import UTC
from typing import Any, Literal

import msgspec
import requests
from requests.adapters import HTTPAdapter

from mtgraph.config.settings.base import Record
from mtgraph.config.settings.translate import Access
from mtgraph.errors import MtgraphError, TransientError
from mtgraph.tools import api_key

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 60  # seconds between tries, where the server names none
_LONGEST_RETRY_AFTER = 3600
_LARGEST_RESPONSE = 1 << 22
_LONGEST_MESSAGE = 300
# In the words of vLLM and OpenAI, and of llama.cpp.
_TOO_LONG = re.compile("maximum context length|context_length_exceeded|exceed_context_size_error")
_SURROGATE = re.compile(r"[\ud800-\udfff]")

Fault = Literal["cut-off", "refusal", "too-long", "echoed-key", "server-error"]
_FINISH_REASONS: dict[str | None, Fault] = {
    "length": "cut-off",
    "abort": "cut-off",
    "content_filter": "refusal",
}


class Reply(Record, frozen=True, omit_defaults=True):
    text: str = ""
    fault: Fault | None = None  # one that the protocol shows, without a look at the text


class RepeatedFailureError(TransientError):
    """The server is there, but has answered every try of this request with status 500."""


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class _RetryError(Exception):
    def __init__(self, problem: str, status: int | None = None, pause: float | None = None) -> None:
        self.problem, self.status, self.pause = problem, status, pause


class ChatClient:
    """`before_request` is called before each try, and may refuse it by raising an error."""

    def __init__(self, access: Access, before_request: Callable[[], None]) -> None:
        self.stop = threading.Event()  # once it is set, no further request is sent
        self._access, self._before_request = access, before_request
        self._key = api_key.read(access.key_variable)
        self._session = requests.Session()
        self._session.mount(access.url, HTTPAdapter(pool_maxsize=access.concurrency))
        self._lock = threading.Lock()
        self._paused_until = self._answered_at = 0.0

    def complete(self, body: Mapping[str, Any]) -> Reply:
        failures, next_try, failed_at = 0, 0.0, 0.0
        while True:
            self._wait_until(next_try)
            self._before_request()
            try:
                reply = self._try(body)
            except _RetryError as failure:
                if failure.status == 429 and self._answered_at > failed_at:
                    failures = 0  # A rate limit that lets others through will let this one too.
                failures, failed_at = failures + 1, time.monotonic()
                next_try = failed_at + self._pause_after(failure, failures)
            else:
                self._answered_at = time.monotonic()
                return reply

    def _wait_until(self, moment: float) -> None:
        while not self.stop.is_set():
            if (left := max(moment, self._paused_until) - time.monotonic()) <= 0:
                return
            self.stop.wait(left)
        raise MtgraphError("the request was given up, because another has failed")

    def _pause_after(self, failure: _RetryError, failures: int) -> float:
        """Return the seconds until this request's next try, or raise an error if it has none."""
        if failure.pause and failure.pause > _LONGEST_RETRY_AFTER:
            wait = f"{failure.pause / 3600:,.1f} hours"
            raise MtgraphError(f"{failure.problem}; it asks to wait {wait}, so run again then")
        if failure.pause:
            with self._lock:  # The server means every request, not only this one.
                self._paused_until = max(self._paused_until, time.monotonic() + failure.pause)
        if failures > self._access.retries:
            kind = RepeatedFailureError if failure.status == 500 else TransientError
            raise kind(f"{failure.problem}; gave up after {self._access.retries} retries")
        backoff = min(_FIRST_PAUSE * 2.0 ** min(failures - 1, 10), _LONGEST_PAUSE)
        return failure.pause or backoff * random.uniform(0.75, 1)

    def _try(self, body: Mapping[str, Any]) -> Reply:
        status, headers, content = self._post(body)
        if status == 200:
            return self._reply_in(content)
        text, answered = content.decode(errors="replace"), f"{self._access.url} answered {status}"
        if status in (401, 403):  # Its message is left out, since it may quote a part of the key.
            raise MtgraphError(f"{answered}: {self._advice_on_key()}")
        if 300 <= status < 400:
            raise MtgraphError(f"{answered}, a redirect; give the endpoint's final address")
        if status == 413 or (status in (400, 500) and _TOO_LONG.search(text)):
            return Reply(fault="too-long")
        if status == 400 and '"content_filter"' in text:
            return Reply(fault="refusal")
        problem = f"{answered}: {self._shown(_message_in(text))}"
        if status >= 500 or (status in (408, 409, 429) and "insufficient_quota" not in text):
            raise _RetryError(problem, status, _retry_after(headers))
        hint = "; check the model's name, and that the address ends in /v1" if status == 404 else ""
        raise MtgraphError(problem + hint)

    def _post(self, body: Mapping[str, Any]) -> tuple[int, Mapping[str, str], bytes]:
        try:
            with self._session.post(
                f"{self._access.url}/chat/completions",
                data=msgspec.json.encode(body),
                headers={"Content-Type": "application/json"},
                auth=self._authorized,  # Without one, requests would send what ~/.netrc holds.
                timeout=self._access.timeout,
                allow_redirects=False,  # The key and the text go only where the user has said.
                stream=True,
            ) as response:
                content = bytearray()
                for chunk in response.iter_content(1 << 16):
                    content += chunk
                    if len(content) > _LARGEST_RESPONSE:
                        raise MtgraphError(f"{self._access.url} sent a reply of over 4 MB")
                return response.status_code, response.headers, bytes(content)
        except (requests.RequestException, ValueError) as error:
            cause: BaseException = error
            while cause.__context__:
                cause = cause.__context__
            problem = f"no reply from {self._access.url}: {self._shown(str(cause))}"
            is_lasting = isinstance(error, requests.exceptions.SSLError | ValueError)
            raise (MtgraphError if is_lasting else _RetryError)(problem) from None

    def _authorized(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key.secret:
            request.headers["Authorization"] = f"Bearer {self._key.secret}"
        return request

    def _reply_in(self, content: bytes) -> Reply:
        # A token can be half a character, which must cost no more than its line.
        text = content.decode(errors="replace")
        try:
            choice = msgspec.convert(json.loads(text), _Completion).choices[0]
        except (ValueError, msgspec.ValidationError, IndexError):
            shown = self._shown(_message_in(text))
            raise MtgraphError(f"{self._access.url} sent no chat completion: {shown}") from None
        said = _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", choice.message.content or "")
        if self._key.is_in(said):
            return Reply(fault="echoed-key")
        fault = "refusal" if choice.message.refusal else _FINISH_REASONS.get(choice.finish_reason)
        return Reply(said, fault)

    def _advice_on_key(self) -> str:
        if self._key.secret:
            return f"it does not accept the key in {self._key.variable}"
        if self._key.variable:
            return f"no key was sent; set {self._key.variable} in the environment"
        return "no key was sent, since key-variable is none"

    def _shown(self, message: str) -> str:
        return " ".join(self._key.redacted(message[: 10 * _LONGEST_MESSAGE]).split())[
            :_LONGEST_MESSAGE
        ]


def _message_in(text: str) -> str:
    with contextlib.suppress(msgspec.DecodeError):
        match msgspec.json.decode(text):
            case {"error": {"message": str(m)} | str(m)} | {"message": str(m)}:
                return m
    return text or "an empty body"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that the server asks to wait. RFC 9110 allows a number or a date."""
    for name, unit in (("Retry-After-Ms", 0.001), ("Retry-After", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    with contextlib.suppress(ValueError, OverflowError):
        # The server's own clock is the one that it means.
        then = _timestamp(headers.get("Retry-After", ""))
        return max(then - (_timestamp(headers["Date"]) if "Date" in headers else time.time()), 0)
    return None


def _timestamp(date: str) -> float:
    parsed = email.utils.parsedate_to_datetime(date)
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
