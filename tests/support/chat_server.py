"""A double, on loopback, of a server with OpenAI's chat completions.

Its bodies have the form of llama.cpp's. Unlike that server, it quotes a key that it refuses.
"""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


def completion(content, finish_reason="stop", **message):
    message |= {"role": "assistant", "content": content}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return 200, {"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice]}, {}


def error(status, message, kind="server_error", headers=None):
    return status, {"error": {"code": status, "message": message, "type": kind}}, headers or {}


def line_of(body):
    """The line to translate, which the default prompt has last."""
    return body["messages"][-1]["content"].rpartition("\n")[2]


@contextlib.contextmanager
def serving(answer=str.upper, key=None):
    """`answer` turns a line into a reply's text, or into a status, a body and headers.

    With None, the connection is dropped.
    """
    state = SimpleNamespace(answer=answer, requests=[], active=0, most_active=0)
    state.lines = lambda: [line_of(request.body) for request in state.requests]
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            given = self.headers.get("Authorization")
            with lock:
                state.requests.append(SimpleNamespace(body=body, key=given, at=time.monotonic()))
                state.active += 1
                state.most_active = max(state.most_active, state.active)
            if self.path != "/v1/chat/completions":
                answered = error(404, "File Not Found", "not_found_error")
            elif key and given != f"Bearer {key}":
                answered = error(401, f"Incorrect API key provided: {given}")
            else:
                answered = state.answer(line_of(body))
            with lock:
                state.active -= 1
            if answered is not None:
                with contextlib.suppress(ConnectionError):  # The client was killed.
                    self._send(*(completion(answered) if isinstance(answered, str) else answered))

        def _send(self, status, body, headers):
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield state
        finally:
            server.shutdown()
