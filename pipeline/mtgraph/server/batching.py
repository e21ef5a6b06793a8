"""Joins the texts of concurrent requests into batches for one model."""

import asyncio
import contextlib
import logging
import re
import threading
import time
import traceback
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from mtgraph.errors import MtgraphError
from mtgraph.inference.texts import TextTranslator, Translated

_log = logging.getLogger(__name__)
# The longest wait for more requests, in seconds and as a share of the previous batch's time.
_LONGEST_WAIT, _WAIT_SHARE = 0.05, 0.5


@dataclass(frozen=True)
class Failure:
    """Stands for a translation that could not be made. Its cause holds none of the text."""

    cause: str
    status: int = 500


Outcome = Translated | Failure


@dataclass
class _Request:
    texts: Sequence[str]
    answer: asyncio.Future[list[Outcome]]
    taken: int = 0  # the number of texts that have gone into a batch
    outcomes: list[Outcome] = field(default_factory=list)


class Batcher:
    """Requests take turns, a text at a time, so a small one need not wait for a large one's end.

    It is used from one event loop, and runs the model in another thread, one batch at a time.
    """

    def __init__(self, name: str, translator: TextTranslator, batch_characters: int) -> None:
        self._name, self._translator = name, translator
        self._batch_characters = batch_characters
        self._waiting: deque[_Request] = deque()
        self._worker: asyncio.Task[None] | None = None
        self._expected, self._have_arrived = 1, asyncio.Event()
        self._patience = 0.0

    def submit(self, texts: Sequence[str]) -> asyncio.Future[list[Outcome]]:
        """Return an outcome for each text. Cancelling the future drops those that still wait."""
        request = _Request(texts, asyncio.get_running_loop().create_future())
        if not texts:
            request.answer.set_result([])
            return request.answer
        self._waiting.append(request)
        if len(self._waiting) >= self._expected:
            self._have_arrived.set()
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        return request.answer

    async def _work(self) -> None:
        while self._waiting:
            await self._wait_for_others()
            if not (batch := self._next_batch()):
                continue
            start = time.monotonic()
            outcomes = await self._in_thread([text for _, text in batch])
            self._patience = min(_LONGEST_WAIT, _WAIT_SHARE * (time.monotonic() - start))
            self._expected = len(self._waiting)
            for (request, _), outcome in zip(batch, outcomes, strict=True):
                request.outcomes.append(outcome)
                if len(request.outcomes) == len(request.texts) and not request.answer.done():
                    request.answer.set_result(request.outcomes)
                    self._expected += 1

    async def _wait_for_others(self) -> None:
        """Give the clients that were just answered a moment to ask again.

        Otherwise they would split into groups that take turns with small batches. A client that is
        alone never waits.
        """
        if len(self._waiting) < self._expected:
            self._have_arrived.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._have_arrived.wait(), self._patience)

    def _next_batch(self) -> list[tuple[_Request, str]]:
        batch, characters = [], 0
        while self._waiting and characters < self._batch_characters:
            request = self._waiting.popleft()
            if request.answer.cancelled():
                continue
            text = request.texts[request.taken]
            request.taken += 1
            batch.append((request, text))
            characters += len(text)
            if request.taken < len(request.texts):
                self._waiting.append(request)
        return batch

    def _in_thread(self, texts: list[str]) -> asyncio.Future[list[Outcome]]:
        loop = asyncio.get_running_loop()
        future: asyncio.Future[list[Outcome]] = loop.create_future()

        def deliver(outcomes: list[Outcome]) -> None:
            if not future.cancelled():
                future.set_result(outcomes)

        def translate() -> None:
            outcomes = self._outcomes(texts)
            with contextlib.suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(deliver, outcomes)

        # As a daemon, unlike a pool's thread, it does not hold up Ctrl-C until an endpoint replies.
        threading.Thread(target=translate, daemon=True).start()
        return future

    def _outcomes(self, texts: list[str]) -> list[Outcome]:
        """Translate a batch. If that fails, halve it until the texts to blame are alone."""
        try:
            return list(self._translator.translated(texts))
        except MtgraphError as error:  # which concerns the model, as when its endpoint is down
            _log.error("%s: %s", self._name, _without(texts, str(error)))
            return [Failure("the model is unavailable; see the server's log", 503)] * len(texts)
        except Exception as error:
            if half := len(texts) // 2:
                return self._outcomes(texts[:half]) + self._outcomes(texts[half:])
            _log.error("%s: a text of %d characters: %s", self._name, len(texts[0]), named(error))
            return [Failure(f"the model failed with {type(error).__name__}")]


def named(error: Exception) -> str:
    """Name an error by its type and place. Its message could quote a user's text."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {place.filename}:{place.lineno}"


def _without(texts: list[str], message: str) -> str:
    for text in sorted(filter(None, map(str.strip, texts)), key=len, reverse=True):
        if text in message:
            message = re.sub(rf"(?<!\w){re.escape(text)}(?!\w)", "…", message)
    return message
