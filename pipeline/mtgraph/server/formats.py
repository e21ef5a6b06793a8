"""The values of `format`. Each takes a `q` apart into texts for the model, and joins them again."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from mtgraph.documents import html
from mtgraph.models.tokenizers.slots import replaced
from mtgraph.server import weblate
from mtgraph.server.batching import Failure, Outcome


class Document(Protocol):
    @property
    def texts(self) -> Sequence[str]: ...

    async def written(self, outcomes: Sequence[Outcome]) -> tuple[str, list[str]]:
        """Return the translated document, and the cause of each failure in it."""


class _Text:
    """A blank text comes back as it is, and one that fails comes back empty."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.texts = [weblate.with_variables(source)] if source.strip() else []

    async def written(self, outcomes: Sequence[Outcome]) -> tuple[str, list[str]]:
        if not outcomes:
            return self._source, []
        if isinstance(outcome := outcomes[0], Failure):
            return "", [outcome.cause]
        return weblate.with_marks(outcome.text, self._source), []


class _Html:
    """A block that fails stays in the source language."""

    def __init__(self, source: str) -> None:
        self._source, self._parsed = source, html.parse(source)
        self.texts = self._parsed.texts

    async def written(self, outcomes: Sequence[Outcome]) -> tuple[str, list[str]]:
        translations = ["" if isinstance(each, Failure) else each.text for each in outcomes]
        changes, causes = await asyncio.to_thread(self._parsed.checked, translations)
        causes |= {i: each.cause for i, each in enumerate(outcomes) if isinstance(each, Failure)}
        return replaced(self._source, changes), [causes[index] for index in sorted(causes)]


async def _as_html(sources: Sequence[str]) -> Sequence[Document]:
    """In a thread, since a large page would hold up the other clients."""
    return await asyncio.to_thread(lambda: [_Html(source) for source in sources])


async def _as_text(sources: Sequence[str]) -> Sequence[Document]:
    return [_Text(source) for source in sources]


_Reader = Callable[[Sequence[str]], Awaitable[Sequence[Document]]]
FORMATS: dict[str, _Reader] = {
    "text": _as_text,
    "html": _as_html,
}
