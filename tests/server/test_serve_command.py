"""`mtgraph serve` as a process, with real models."""

import contextlib
import dataclasses
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mtgraph import api
from support import chat_server, toy
from support.models import random_model
from support.project import until
from support.serving import Client

TMX = """<tmx version="1.4"><header srclang="en"/><body><tu>
<tuv xml:lang="en"><seg>Hello, %s</seg></tuv><tuv xml:lang="de"><seg>Hallo, %s</seg></tuv>
</tu></body></tmx>"""


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    model = random_model(folder)
    for src, trg in ("en", "de"), ("de", "en"), ("en", "fr"):
        dataclasses.replace(model, src=src, trg=trg).save(folder / f"{src}={trg}")
    return [folder / name for name in ("en=de", "de=en", "en=fr")]


@contextlib.contextmanager
def started(project, *arguments):
    with project.start("serve", *arguments, "--port", 0) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("Serving on http://127.0.0.1:"), process.stderr.read()
            yield process, Client(line.split()[-1])
        finally:
            process.kill()


def test_it_translates_as_translate_does_with_each_file_for_its_own_languages(project, models):
    (project.folder / "team.tmx").write_text(TMX)
    (project.folder / "plain.tsv").write_text("Good night\tBonne nuit\n")
    (project.folder / "terms.csv").write_text("en,de\nwidget,Steuerelement\n")
    project.env["MTGRAPH_API_KEY"] = key = "the-key"
    files = ["--memory", "team.tmx", "--memory", "en:fr=plain.tsv", "--glossary", "terms.csv"]
    arguments = [*models, models[0], f"other={models[0]}", "--beam-size", 1, *files]
    sentences = [source for source, _ in toy.pairs(12)]
    with api.load(models[0], beam_size=1) as alone:
        expected = alone.translate(sentences)

    with started(project, *arguments) as (process, server), ThreadPoolExecutor(6) as pool:

        def translate(*arguments, **fields):
            return server.translate(*arguments, api_key=key, **fields)

        names = [model["name"] for model in server.get("/models").json()]
        assert names == ["en-de", "de-en", "en-fr", "en-de-2", "other"]
        assert list(pool.map(translate, sentences)) == expected
        assert translate("Hello, {name}", model="other") == "Hallo, {name}"
        assert translate("Hallo, %d", "de", "en") == "Hello, %d"
        assert translate("Hello, %s", "en", "fr") != "Hallo, %s"
        assert translate("Good night", "en", "fr") == "Bonne nuit" != translate("Good night")
        assert "Steuerelement" in translate("Move the widget")
        assert "Steuerelement" not in translate("Move the widget", "en", "fr")
        assert "[X5X]" in translate("Dear [X5X], come in")  # as Weblate writes a placeholder
        assert '<a href="x">' in translate('<p>See <a href="x">it</a> now</p>', format="html")
        assert server.post(f"/translate?api_key={key}&q=Good+night").status_code == 400
        server.post(data=b"Good night", headers={"Content-Type": "multipart/form-data; boundary=b"})
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate(timeout=60)
    assert (process.returncode, stdout) == (130, "")
    said = [line.partition(":")[0] for line in stderr.splitlines()]
    assert said == [*names[:3], "note", *names[3:]]
    assert "note: plain.tsv has no headings that name en and fr" in stderr
    assert stderr.splitlines()[2].endswith("en=fr, with plain.tsv")


def test_a_file_must_be_for_some_model_and_clearly_so(project, models):
    (project.folder / "plain.tsv").write_text("Good night\tBonne nuit\n")
    for file, message in [
        ("plain.tsv", "say which, as in en:de=plain.tsv"),
        ("en:es=plain.tsv", "no model translates en to es"),
    ]:
        refused = project.mtgraph("serve", *models, "--port", 0, "--memory", file, status=2)
        assert message in refused.stderr


def test_a_port_in_use_is_reported_before_any_model_is_loaded(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = project.mtgraph("serve", "none", "--port", taken.getsockname()[1], status=2)
    assert "the port is in use" in refused.stderr


def test_a_signal_ends_it_although_an_endpoint_hangs(project):
    released = threading.Event()

    def answer(line):
        return "Ein Hund" if line == "A dog" else released.wait(60) and None

    with (
        chat_server.serving(answer) as chat,
        started(project, "en:de=api:chat", "--endpoint", chat.url) as (process, server),
        ThreadPoolExecutor(1) as pool,
    ):
        assert server.translate("A dog") == "Ein Hund"
        waiting = pool.submit(server.ask, "A cat")
        until(lambda: chat.active)
        process.terminate()
        _, stderr = process.communicate(timeout=50)
        released.set()
    assert (process.returncode, waiting.result().status_code) == (0, 503)
    assert "Traceback" not in stderr
