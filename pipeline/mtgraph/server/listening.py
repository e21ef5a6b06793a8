"""Opens the server's socket, and runs uvicorn on it."""

import errno
import logging
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from mtgraph.errors import UsageError

_SECONDS_TO_FINISH = 5  # that requests under way get after a signal


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        # Where a name such as localhost has both kinds of address, clients try IPv4 at least.
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            cause = "the port is in use; name another with --port, or 0 for any free one"
        else:
            cause = getattr(error, "strerror", None) or str(error)
        raise UsageError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    """It has no access log, since a URL may hold a key or a text."""
    config = uvicorn.Config(
        app,
        http="h11",  # httptools has no limit on headers, and loses the body of an h2c upgrade
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket, announce: Callable[[], None]) -> int | None:
    """Serve until a signal comes, and return its number."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("error: %(message)s"))
    for name in ("mtgraph.server", "uvicorn"):
        logging.getLogger(name).addHandler(handler)
        logging.getLogger(name).propagate = False
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # It quotes bad bodies.
    server = server_for(app)
    # uvicorn takes these signals over while it runs, and sends them again when it has stopped.
    received = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        server.should_exit = True

    previous = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        announce()
        server.run([listener])
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
    return next(iter(received), None)
