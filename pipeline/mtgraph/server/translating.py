"""LibreTranslate's `/translate` and `/detect`."""

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from mtgraph.server import detection, parameters, weblate
from mtgraph.server.access import Access
from mtgraph.server.batching import Batcher, Failure, Outcome
from mtgraph.server.formats import FORMATS, Document
from mtgraph.server.limits import Limits
from mtgraph.server.models import Models, Served, language_of, tag
from mtgraph.server.parameters import Parameters, invalid
from mtgraph.text import languages

_SECONDS_BETWEEN_LOOKS = 0.25  # at whether a waiting client is still there


class Service:
    """Its public methods return the JSON of a reply, or raise an `HTTPException`."""

    def __init__(
        self, models: Models, limits: Limits, access: Access, batch_characters: int
    ) -> None:
        self._models, self._limits, self._access = models, limits, access
        self._batchers = {
            name: Batcher(name, translator, batch_characters) for name, translator in models.served
        }
        self.queued = 0

    async def detect(self, request: Request) -> list[dict[str, Any]]:
        _, texts = await self._read(request)
        with self._place_in_queue():
            best, *others = await self._guesses(texts, self._models.languages)
        return [_as_json(guess) for guess in (best, *(each for each in others if each.confidence))]

    async def translate(self, request: Request) -> dict[str, Any]:
        asked, texts = await self._read(request)
        if not asked.source or not asked.target:
            raise invalid(f"missing {'target' if asked.source else 'source'} parameter")
        if not (format_ := FORMATS.get(asked.format or "text")):
            raise HTTPException(400, f"{str(asked.format)[:40]} format is not supported")
        source = None if asked.source.lower() == "auto" else language_of(asked.source)
        target = language_of(asked.target)
        if not (suitable := self._models.suiting(source, target, asked.model)):
            if weblate.is_settings_check(asked, request.headers.get("user-agent", "")):
                return {"translatedText": texts}
            raise self._models.refusal(source, target, asked.model)

        def shaped(values: list[Any]) -> Any:
            return values if isinstance(asked.q, list) else values[0]

        reply: dict[str, Any] = {}
        with self._place_in_queue():
            documents = await format_(texts)
            blocks = [block for document in documents for block in document.texts]
            self._check_sizes(blocks)
            served: Served | None = suitable[0]
            if not source:
                guess, served = await self._detected(blocks, suitable, target, asked.model)
                reply["detectedLanguage"] = shaped([_as_json(guess)] * len(texts))
            if served:
                outcomes = await _unless_gone(self._batchers[served.name].submit(blocks), request)
                texts, errors = await _written(documents, outcomes)
                reply |= {"model": served.name} | ({"errors": errors} if errors else {})
        if (asked.alternatives or 0) > 0:
            reply["alternatives"] = shaped([[] for _ in texts])
        return {"translatedText": shaped(texts)} | reply

    async def _read(self, request: Request) -> tuple[Parameters, list[str]]:
        asked = await parameters.read(request, self._limits)
        self._access.check_key(asked.api_key)
        if not asked.q:
            raise invalid("missing q parameter")
        texts = [asked.q] if isinstance(asked.q, str) else asked.q
        self._check_count(texts)
        return asked, texts

    def _check_count(self, texts: Sequence[str]) -> None:
        if len(texts) > (most := self._limits.texts):
            raise invalid(f"{len(texts)} texts exceed the limit of {most}")

    def _check_sizes(self, texts: Sequence[str]) -> None:
        self._check_count(texts)
        if (longest := max(map(len, texts), default=0)) > (most := self._limits.characters):
            raise invalid(f"a text of {longest} characters exceeds the limit of {most}")

    @contextlib.contextmanager
    def _place_in_queue(self) -> Iterator[None]:
        if self.queued >= self._limits.queue:
            full = f"Slowdown: the queue is full, with a limit of {self._limits.queue}"
            raise HTTPException(429, full, {"Retry-After": "1"})
        self.queued += 1
        try:
            yield
        finally:
            self.queued -= 1

    async def _guesses(self, texts: Sequence[str], likely: Sequence[str]) -> list[detection.Guess]:
        return await asyncio.to_thread(detection.guesses, texts, self._models.languages, likely)

    async def _detected(
        self, texts: Sequence[str], suitable: list[Served], target: str, name: str | None
    ) -> tuple[detection.Guess, Served | None]:
        """Return the texts' language and its model. Texts in the target language need none."""
        sources = list(dict.fromkeys(served.translator.src for served in suitable))
        guess = (await self._guesses(texts, sources))[0]
        if found := self._models.suiting(guess.language, target, name):
            return guess, found[0]
        if languages.distance(target, guess.language) is not None:
            return guess, None
        raise self._models.refusal(guess.language, target, name)


async def _unless_gone(answer: asyncio.Future[list[Outcome]], request: Request) -> list[Outcome]:
    """Wait for the answer, but withdraw the texts if the client leaves or the server stops."""
    try:
        while not (await asyncio.wait([answer], timeout=_SECONDS_BETWEEN_LOOKS))[0]:
            if await request.is_disconnected():
                raise ClientDisconnect
        return answer.result()
    finally:
        answer.cancel()


async def _written(
    documents: Sequence[Document], outcomes: list[Outcome]
) -> tuple[list[str], list[dict[str, Any]]]:
    """Return the translated documents, and what failed in them. If all failed, that is an error."""
    failures = [outcome for outcome in outcomes if isinstance(outcome, Failure)]
    if failures and len(failures) == len(outcomes):
        raise HTTPException(failures[0].status, f"Cannot translate text: {failures[0].cause}")
    texts, errors, start = [], [], 0
    for index, document in enumerate(documents):
        own, start = outcomes[start : start + len(document.texts)], start + len(document.texts)
        text, causes = await document.written(own)
        texts.append(text)
        errors += [{"index": index, "error": cause} for cause in causes]
    return texts, errors


def _as_json(guess: detection.Guess) -> dict[str, Any]:
    return {"confidence": guess.confidence, "language": tag(guess.language)}
