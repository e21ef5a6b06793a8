"""A web server on loopback whose answers a test scripts."""

import contextlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextlib.contextmanager
def serving(files):
    """`files` maps paths to bytes. `faults` lists what happens to the next requests instead:
    a status to answer with, or "cut" to drop the connection half way."""
    state = SimpleNamespace(files=files, faults=[], requests=[])

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

        def do_GET(self):
            state.requests.append((self.path, self.headers.get("Range")))
            fault = state.faults.pop(0) if state.faults else None
            whole = files.get(self.path, files.get(self.path.partition("?")[0]))
            if isinstance(fault, int) or whole is None:
                self.send_response(fault or 404)
                self.send_header("X-Error-Code", "EntryNotFound")  # as the Hugging Face Hub says it
                self.end_headers()
                return
            start = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
            body = whole[int(start[1]) :] if start else whole
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", '"1"')
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

        do_HEAD = do_POST = do_GET  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield state
        finally:
            server.shutdown()
