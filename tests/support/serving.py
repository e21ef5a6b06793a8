"""Runs mtgraph's server on loopback in this process, with models whose output is known."""

import contextlib
import threading

import requests

from mtgraph.inference.texts import Translated
from mtgraph.server import app, listening
from mtgraph.server.access import Access
from mtgraph.server.limits import Limits
from mtgraph.server.models import Served


class Model:
    """Applies `change` to each text, records its batches, and waits while `gate` is closed."""

    def __init__(self, src="en", trg="de", change=str.swapcase):
        self.src, self.trg, self.change = src, trg, change
        self.batches, self.gate = [], threading.Event()
        self.gate.set()

    def translated(self, texts):
        self.batches.append(list(texts))
        assert self.gate.wait(60)
        return [Translated(self.change(text), "machine") for text in texts]


class Client:
    def __init__(self, url):
        self.url, self.port = url, int(url.rpartition(":")[2])

    def get(self, path, **options):
        return requests.get(self.url + path, timeout=60, **options)

    def post(self, path="/translate", **options):
        return requests.post(self.url + path, timeout=60, **options)

    def ask(self, q, source="en", target="de", **fields):
        return self.post(json={"q": q, "source": source, "target": target, **fields})

    def translate(self, *arguments, **fields):
        reply = self.ask(*arguments, **fields)
        assert reply.status_code == 200, reply.text
        return reply.json()["translatedText"]

    def queued(self):
        return self.get("/health").json()["queued"]


@contextlib.contextmanager
def serving(models, key=None, **limits):
    served = [Served(*each) for each in models.items()]
    server = listening.server_for(app.create(served, Limits(**limits), Access(key)))
    with listening.listen("127.0.0.1", 0) as listener:
        client = Client(listening.url_of(listener))
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()
