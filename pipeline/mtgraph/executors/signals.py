"""Turns signals into a flag, because a KeyboardInterrupt could interrupt the cleaning up."""

import contextlib
import signal
import threading
from collections.abc import Iterator


class Stop(threading.Event):
    cause: int | None = None  # the number of the first signal

    def handle(self, number: int, _frame: object) -> None:
        self.cause = self.cause or number
        self.set()


@contextlib.contextmanager
def stopping() -> Iterator[Stop]:
    stop = Stop()
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        numbers = []
    previous = {number: signal.signal(number, stop.handle) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
