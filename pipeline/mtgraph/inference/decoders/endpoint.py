"""Translates with a model behind an OpenAI-compatible server: one request for each candidate."""

import re
from collections import deque
from pathlib import Path
from threading import Thread
from typing import Any

import langcodes

from mtgraph import digest
from mtgraph.config.settings.fetch_model import PROMPT_FIELDS
from mtgraph.errors import DataError, UsageError
from mtgraph.inference import chatter
from mtgraph.inference.decoders.base import Options, describe_dropped
from mtgraph.inference.reply_log import ReplyLog
from mtgraph.models.formats import description, endpoint_folder
from mtgraph.tools.chat_client import ChatClient, RepeatedFailureError, Reply

_FIELD = re.compile(rf"\{{({'|'.join(PROMPT_FIELDS)})\}}")
_LINES_AT_ONCE = 500
_LINES_ON_TRIAL = 50  # If no reply to the first so many is a translation, no more are paid for.
_PLAIN_LINE = "1"
_ABOUT_TERMS = "Use these translations of terms, inflected as the sentence needs:"

_Body = dict[str, Any]


class EndpointTranslator:
    def __init__(self, folder: Path, options: Options) -> None:
        self._chat, self._options = endpoint_folder.read(folder), options
        # A folder may come from anyone, so the address in it is never sent a request or a key.
        if not (access := options.endpoint):
            raise UsageError(
                f"a server runs this model, and its folder names {self._chat.url}; "
                "if you trust that server, give its address with --endpoint"
            )
        model = description.read(folder)
        self._trg = model.trg
        self._languages = [_name_of(model.src), _name_of(model.trg)]
        self._labels = [*self._languages, _name_of(model.trg, in_language=model.trg)]
        log = (options.checkpoint or options.scratch) / "replies.jsonl"
        self._log = ReplyLog(log, options.scratch, access.max_requests)
        self._client = ChatClient(access, self._log.count_request)
        self._concurrency = access.concurrency
        # A task that was resumed beyond its trial has passed it.
        self._has_translated = self._log.earlier_replies > 2 * _LINES_ON_TRIAL * options.candidates
        self._lines_without = 0

    def translate(self, lines: list[str]) -> list[str]:
        """Return each line's translation, which is empty if its reply was dropped."""
        return [own[0] if own else "" for own in self._translations(lines, 1)]

    def candidates(self, lines: list[str]) -> list[list[str]]:
        """Return each line's distinct translations, of which there may be none."""
        return self._translations(lines, self._options.candidates)

    def _translations(self, lines: list[str], count: int) -> list[list[str]]:
        texts = [line.removeprefix("\N{BYTE ORDER MARK}").strip() for line in lines]
        found: list[list[str]] = []
        while len(found) < len(texts):
            size = _LINES_AT_ONCE if self._has_translated else _LINES_ON_TRIAL
            batch = texts[len(found) : len(found) + size]
            bodies = [self._body(text, rank) for text in batch if text for rank in range(count)]
            replies = iter(self._replies(bodies))
            for text in batch:
                found.append(
                    self._kept(text, [next(replies) for _ in range(count)]) if text else [""]
                )
            if not self._has_translated and self._lines_without >= _LINES_ON_TRIAL:
                raise DataError(
                    f"none of the first {self._lines_without} lines got a translation, so no more "
                    f"are sent: {describe_dropped(self._options.counts)}"
                )
        return found

    def _kept(self, text: str, replies: list[Reply]) -> list[str]:
        kept = []
        for reply in replies:
            translation, reason = chatter.judged(reply.text, text, self._trg, self._labels)
            if fault := "reasoning" if reason == "reasoning" else reply.fault or reason:
                self._options.counts[fault] += 1
            else:
                kept.append(translation)
        self._has_translated |= bool(kept)
        self._lines_without += not kept
        return list(dict.fromkeys(kept))

    def _body(self, text: str, rank: int) -> _Body:
        """Ollama has no field `n`, so each candidate takes a request, with a seed of its own."""
        chat, sampling = self._chat, self._options.sampling
        values = dict(zip(PROMPT_FIELDS, [text, *self._languages], strict=True))
        messages = [
            # In one pass, so that the line itself is never searched for fields.
            {"role": role, "content": _FIELD.sub(lambda field: values[field[1]], template)}
            for role, template in (("system", chat.system), ("user", chat.prompt))
            if template
        ]
        messages[-1]["content"] = self._about_terms(text) + messages[-1]["content"]
        fields: _Body = {"max_tokens": chat.max_tokens or 64 + 2 * len(text.encode())}
        if sampling or rank:
            fields |= {"temperature": chat.temperature, "seed": self._seed(text, rank)}
        else:
            fields["temperature"] = 0
        fields = {key: v for key, v in (fields | chat.parameters).items() if v is not None}
        return fields | {"model": chat.name, "messages": messages}

    def _about_terms(self, text: str) -> str:
        """Return a paragraph with the line's own terms, or nothing if it has none."""
        glossary = self._options.glossary
        terms = glossary.find_in_message(text) if glossary else []
        rows = dict.fromkeys(f"- {term.text}: {term.translation}" for term in terms)
        return "\n".join([_ABOUT_TERMS, *rows, "", ""]) if rows else ""

    def _seed(self, text: str, rank: int) -> int:
        sampling = self._options.sampling
        return int(digest.of_value([sampling and sampling.seed, text, rank])[:7], 16)

    def _replies(self, bodies: list[_Body]) -> list[Reply]:
        """Ask for the replies that the log lacks. After an error, those under way are kept too."""
        keys = [digest.of_value(body)[:32] for body in bodies]
        new = {key: body for key, body in zip(keys, bodies, strict=True) if not self._log.get(key)}
        waiting, errors = deque(new.items()), list[Exception]()

        def work() -> None:
            try:
                while request := _taken_from(waiting):
                    self._log.add(request[0], self._ask(request[1]))
            except Exception as error:
                errors.append(error)
                self._client.stop.set()

        # As daemons, unlike a pool's threads, they do not hold up Ctrl-C until a reply comes.
        threads = [
            Thread(target=work, daemon=True) for _ in range(min(self._concurrency, len(new)))
        ]
        self._client.stop.clear()
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self._log.sync()
        if errors:
            raise errors[0]
        return [reply for key in keys if (reply := self._log.get(key))]

    def _ask(self, body: _Body) -> Reply:
        try:
            return self._client.complete(body)
        except RepeatedFailureError:
            # If the server can answer another request, this line must not hold up the rest.
            self._client.complete(self._body(_PLAIN_LINE, 0))
            return Reply(fault="server-error")


def _taken_from(waiting: deque[tuple[str, _Body]]) -> tuple[str, _Body] | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _name_of(language: str, in_language: str = "en") -> str:
    try:
        return langcodes.Language.get(language).display_name(in_language)
    except ValueError:
        raise UsageError(f"the prompt needs the name of {language}, an unknown language") from None


def create(folder: Path, options: Options) -> EndpointTranslator:
    return EndpointTranslator(folder, options)
