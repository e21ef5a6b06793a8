"""Keeps each reply of an endpoint as it arrives, and counts the requests, across kills.

The log is only ever appended to, so a copy of it is good at any moment. Its index is built anew
in a scratch folder, which keeps the memory from growing with the text.
"""

import os
import sqlite3
import threading
from pathlib import Path

import msgspec

from mtgraph import versioned
from mtgraph.config.settings.base import Record
from mtgraph.errors import MtgraphError
from mtgraph.tools.chat_client import Reply

_FORMAT = 1


class _Line(Record, frozen=True, omit_defaults=True):
    """The log's first line has its format. Each other tells of a request, or of a reply."""

    format: int = 0
    sent: int = 0
    to: str = ""  # the digest of the request that `reply` answers
    reply: Reply | None = None


class ReplyLog:
    """Any thread may call its methods."""

    def __init__(self, path: Path, scratch: Path, max_requests: int | None) -> None:
        self._path, self._max_requests, self._sent = path, max_requests, 0
        self._lock = threading.Lock()
        (index := scratch / "replies.sqlite").unlink(missing_ok=True)
        self._index = sqlite3.connect(index, check_same_thread=False)
        self._index.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; "
            "CREATE TABLE replies (request TEXT PRIMARY KEY, reply BLOB) WITHOUT ROWID"
        )
        self._read()
        self.earlier_replies: int = self._index.execute("SELECT count(*) FROM replies").fetchone()[
            0
        ]

    def get(self, request: str) -> Reply | None:
        with self._lock:
            query = "SELECT reply FROM replies WHERE request = ?"
            row = self._index.execute(query, [request]).fetchone()
        return msgspec.json.decode(row[0], type=Reply) if row else None

    def add(self, request: str, reply: Reply) -> None:
        with self._lock:
            self._append(_Line(to=request, reply=reply))
            self._remember(request, reply)

    def count_request(self) -> None:
        """Note that a request is about to be sent, or raise an error if the cap allows no more."""
        with self._lock:
            if self._max_requests is not None and self._sent >= self._max_requests:
                raise MtgraphError(
                    f"this task has sent {self._sent:,} requests, and endpoint.max-requests is "
                    f"{self._max_requests:,}; raise that and run again. The replies so far are "
                    "kept, and are not asked for again"
                )
            self._append(_Line(sent=1))
            self._sent += 1

    def sync(self) -> None:
        """What is written survives a kill at once. After this it survives a power cut too."""
        with self._path.open("ab") as file:
            os.fsync(file.fileno())

    def _read(self) -> None:
        self._path.touch()
        end = 0
        with self._path.open("r+b") as file:
            for text in file:
                if not text.endswith(b"\n"):  # The kill came while this was being written.
                    file.truncate(end)
                    break
                end += len(text)
                try:
                    line = msgspec.json.decode(text, type=_Line)
                except (msgspec.DecodeError, UnicodeDecodeError):  # as after a power cut
                    continue
                versioned.check(line.format, _FORMAT, self._path)
                self._sent += line.sent
                if line.reply:
                    self._remember(line.to, line.reply)
        if not end:
            self._append(_Line(format=_FORMAT))

    def _append(self, line: _Line) -> None:
        with self._path.open("ab") as file:
            file.write(msgspec.json.encode(line) + b"\n")

    def _remember(self, request: str, reply: Reply) -> None:
        row = request, msgspec.json.encode(reply)
        self._index.execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", row)
