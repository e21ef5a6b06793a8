"""Copies what a step prints to its log, and keeps the end in memory in case the disk is full."""

import os
import select
import threading
from typing import Self

_CHUNK_BYTES = 1 << 20  # all that a pipe holds, even where a page has 64 kB
_TAIL_BYTES = 1 << 13
_SECONDS_BETWEEN_CHECKS = 0.2


class StepLog:
    """While it is entered, all that is written to the descriptor `pipe` is copied to `log`."""

    def __init__(self, log: int) -> None:
        self.tail = b""
        self.failure: OSError | None = None  # of a write to the log
        self._log = log
        self._source, self.pipe = os.pipe()
        self._step_has_ended = threading.Event()
        self._copier = threading.Thread(target=self._copy, daemon=True)

    def __enter__(self) -> Self:
        self._copier.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._step_has_ended.set()
        os.close(self.pipe)
        self._copier.join()
        os.close(self._source)

    def _copy(self) -> None:
        waiting = select.poll()
        waiting.register(self._source, select.POLLIN)
        # A daemon that the step has started may keep the pipe open for ever.
        reads_after_the_end = 0
        while reads_after_the_end < 2:
            reads_after_the_end += self._step_has_ended.is_set()
            if not waiting.poll(_SECONDS_BETWEEN_CHECKS * 1000):
                continue
            if not (chunk := os.read(self._source, _CHUNK_BYTES)):
                return
            self.tail = (self.tail + chunk)[-_TAIL_BYTES:]
            try:
                while chunk and not self.failure:
                    chunk = chunk[os.write(self._log, chunk) :]
            except OSError as error:
                self.failure = error
