"""The API, through uvicorn on loopback."""

import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import pytest
from hypothesis import given
from hypothesis import strategies as st
from libretranslatepy import LibreTranslateAPI

from mtgraph.errors import UsageError
from mtgraph.server import access
from support.project import until
from support.serving import Model, serving

ENGLISH = "The children are playing with their dog in the garden."
GERMAN = "Die Kinder spielen mit ihrem Hund im Garten hinter dem Haus."
FRENCH = "Les enfants jouent avec leur chien dans le jardin derrière la maison."
SPANISH = "Los niños están jugando con su perro en el jardín detrás de la casa."
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data; boundary=b"


def failing(text):
    if "poison" in text:
        raise ValueError(f"cannot take {text}")
    return text.swapcase()


@pytest.fixture(scope="module")
def server():
    models = {
        "old": Model(change=failing),
        "new": Model(change=str.upper),
        "french": Model("fr", "de"),
        "brazil": Model("en", "pt_br"),
        "simplified": Model("en", "zh"),
        "traditional": Model("en", "zh_hant"),
        "copy": Model("en", "nb", str),
    }
    with serving(models, body_bytes=50_000, characters=200, texts=5, body_seconds=0.5) as client:
        yield client


def sent(client, headers, body=b""):
    connection = socket.create_connection(("127.0.0.1", client.port), timeout=30)
    head = (
        f"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Type: {JSON}\r\n{headers}\r\n\r\n"
    )
    connection.sendall(head.encode() + body)
    return connection


def test_a_libretranslate_client_translates_detects_and_lists(server):
    client = LibreTranslateAPI(server.url)
    assert client.translate("Größe & 1+1 = 2%", "en", "de") == "gRÖSSE & 1+1 = 2%"
    assert client.detect(GERMAN)[0] == {"confidence": 100, "language": "de"}
    english, *others = client.languages()
    targets = ["de", "pt-BR", "zh-Hans", "zh-Hant", "nb"]
    assert english == {"code": "en", "name": "English", "targets": targets}
    assert {each["code"] for each in others} == {"fr", *targets}


def test_every_kind_of_body_gives_the_same_reply(server):
    fields = {"q": "Über\r\nall", "source": "en", "target": "de", "alternatives": "2", "other": "x"}
    replies = [
        server.post(json=fields | {"q": "Über\nall", "api_key": None}),
        server.post(data=fields),
        server.post(files={name: (None, value) for name, value in fields.items()}),
        server.post(params=fields),
        server.post(data=fields | {"target": "zh"}, params={"target": "de"}),
        # Java's HttpClient offers HTTP/2 like this.
        server.post(data=fields, headers={"Connection": "Upgrade", "Upgrade": "h2c"}),
    ]
    expected = {"translatedText": "üBER\nALL", "model": "old", "alternatives": []}
    assert [reply.json() for reply in replies] == [expected] * len(replies)


@given(st.lists(st.text(max_size=30), min_size=1, max_size=5))
def test_a_list_comes_back_in_order_with_every_character(server, texts):
    assert server.translate(texts, target="nb") == texts


def test_html_keeps_its_markup_and_a_block_that_fails(server):
    page = '<p class="Aa">One &amp; two</p><pre>Code</pre><p translate="no">Name</p><p>poison</p>'
    reply = server.ask(["<br>", page], format="html").json()
    assert reply["translatedText"] == ["<br>", page.replace("One &amp; two", "oNE &amp; TWO")]
    assert reply["errors"] == [{"index": 1, "error": "the model failed with ValueError"}]


@pytest.mark.parametrize(
    ("source", "target", "model"),
    [
        ("EN", "de-DE", "old"),
        ("en-US", "de_AT", "old"),
        *(("en", code, "brazil") for code in ("pt-BR", "pt_br", "pt", "pb")),
        *(("en", code, "simplified") for code in ("zh", "zh-Hans", "zh-CN")),
        *(("en", code, "traditional") for code in ("zt", "zh-Hant", "zh_TW")),
        *(("en", code, "copy") for code in ("no", "nb-NO")),
        *(("en", code, None) for code in ("pt-PT", "en", "auto", "xx-123456789", "und", "\0")),
        ("de", "en", None),
    ],
)
def test_language_codes_choose_the_model(server, source, target, model):
    reply = server.ask("a", source, target)
    assert (reply.status_code, reply.json().get("model")) == (200 if model else 400, model)


def test_the_field_model_chooses_among_those_of_a_pair(server):
    assert [server.translate("Ab", model=name) for name in (None, "new")] == ["aB", "AB"]
    assert "the model newer is not supported" in server.ask("a", model="newer").json()["error"]
    assert "en to de with the model french" in server.ask("a", model="french").json()["error"]


def test_the_source_language_is_detected(server):
    for text, language, model in (ENGLISH, "en", "old"), (FRENCH, "fr", "french"):
        reply = server.ask([text, text], "auto").json()
        assert [each["language"] for each in reply["detectedLanguage"]] == [language] * 2
        assert reply["model"] == model
    assert server.ask("Bonjour à tous", "auto").json()["model"] == "french"
    assert server.ask("Hand\x01\ufffe", "auto", "pt").json()["model"] == "brazil"
    assert server.ask("123", "auto").json()["detectedLanguage"]["confidence"] == 0
    assert server.translate(GERMAN, "auto") == GERMAN
    assert "es to de is not supported" in server.ask(SPANISH, "auto").json()["error"]
    for text, language in (SPANISH, "es"), ("孩子們在花園裡和他們的狗一起玩耍。", "zh-Hant"):
        assert server.post("/detect", json={"q": text}).json()[0]["language"] == language


def test_weblate_can_save_a_server_without_english_to_german():
    check = {"api_key": "", "q": ["test"], "source": "en", "target": "de"}
    weblate = {"User-Agent": "Weblate/2026.10.1"}
    with serving({"only": Model("fr", "es")}) as server:
        assert server.post(json=check, headers=weblate).json() == {"translatedText": ["test"]}
        assert server.post(json=check | {"q": ["tests"]}, headers=weblate).status_code == 400
        assert server.post(json=check).status_code == 400


def part(name, value, more=b""):
    return b'--b\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n%s\r\n' % (name, more, value)


def asking(**fields):
    return json.dumps({"q": "a", "source": "en", "target": "de"} | fields).encode()


BAD_REQUESTS = [
    (JSON, b"", 400, "Invalid request"),
    (JSON, b'{"q": "a"', 400, "truncated"),
    (JSON, b"[]", 400, "Expected `object`"),
    (JSON, b'{"q": "\xff"}', 400, "UTF-8"),
    (JSON, b'{"x":' + b"[" * 20_000 + b"]" * 20_000 + b"}", 400, "nested too deeply"),
    (JSON, b'{"alternatives": ' + b"9" * 9_000 + b"}", 400, "out of range"),
    (JSON, asking(q="a\ud800b"), 400, "Invalid request"),
    (JSON, asking(q="a\udc00b"), 400, "Invalid request"),
    (JSON, asking(q=5), 400, "$.q"),
    (JSON, asking(q=["a", None]), 400, "$.q[1]"),
    (JSON, asking(source=["en"]), 400, "$.source"),
    (JSON, asking(alternatives="many"), 400, "$.alternatives"),
    (JSON, asking(q=[]), 400, "missing q parameter"),
    (JSON, asking(source=None), 400, "missing source parameter"),
    (JSON, asking(target=""), 400, "missing target parameter"),
    (JSON, asking(format="pdf"), 400, "pdf format is not supported"),
    (JSON, asking(q="a" * 201), 400, "201 characters exceeds the limit of 200"),
    (JSON, asking(q=["a"] * 6), 400, "6 texts exceed the limit of 5"),
    (JSON, asking(q="<p>a</p>" * 6, format="html"), 400, "6 texts exceed"),
    (JSON, asking(q="a" * 3_000_000), 413, "limit of 50000 bytes"),
    (FORM, b"q=%ff", 400, "UTF-8"),
    (FORM, b"q=a&" * 100, 400, "fields"),
    (MULTIPART, b"nonsense", 400, "multipart"),
    (MULTIPART, part(b"q", b"\xff") + b"--b--", 400, "UTF-8"),
    (MULTIPART, part(b"q", b"a", b'; filename="a"') + b"--b--", 400, "files"),
    (MULTIPART, part(b"q", b"a"), 400, "cut off"),
    ("multipart/form-data", part(b"q", b"a"), 400, "Invalid request"),
    ("text/plain", asking(), 415, "Content-Type"),
]


@pytest.mark.parametrize(
    ("kind", "body", "status", "message"), BAD_REQUESTS, ids=range(len(BAD_REQUESTS))
)
def test_a_bad_request_is_told_what_is_wrong(server, caplog, kind, body, status, message):
    reply = server.post(data=body, headers={"Content-Type": kind})
    assert reply.status_code == status
    assert message in reply.json()["error"]
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


@given(st.sampled_from([JSON, FORM, MULTIPART]), st.integers(0, 200), st.binary(max_size=4))
def test_a_damaged_body_never_fails_the_server(server, kind, place, damage):
    whole = {
        JSON: asking(),
        FORM: b"q=a&source=en&target=de",
        MULTIPART: part(b"q", b"a") + part(b"source", b"en") + part(b"target", b"de") + b"--b--",
    }[kind]
    place %= len(whole)
    body = whole[:place] + damage + whole[place + 1 :]
    assert server.post(data=body, headers={"Content-Type": kind}).status_code in (200, 400)


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ("Content-Length: 10000000000", b"", 413),
        ("Transfer-Encoding: chunked", b"%x\r\n%s\r\n" % (50_001, b"a" * 50_001), 413),
        ("Content-Length: 100", b"{", 408),
        ("Content-Length: many", b"", 400),
    ],
    ids=["declared", "chunked", "stalled", "malformed"],
)
def test_a_body_is_refused_before_its_end_and_the_connection_closed(server, headers, body, status):
    with sent(server, headers, body) as connection, connection.makefile("rb") as reply:
        assert reply.read().startswith(b"HTTP/1.1 %d" % status)


def test_other_paths_and_methods_get_the_same_shape_of_error(server):
    replies = [server.get("/nothing"), server.get("/translate"), server.post("/suggest")]
    assert [(r.status_code, list(r.json())) for r in replies] == [
        (status, ["error"]) for status in (404, 405, 403)
    ]


def test_a_key_guards_translation_and_detection():
    with serving({"only": Model()}, key="sésame") as server:
        assert LibreTranslateAPI(server.url, "sésame").translate("a", "en", "de") == "A"
        for key, status in (None, 400), ("sesame", 403):
            assert server.ask("a", api_key=key).status_code == status
            with pytest.raises(HTTPError, match=str(status)):
                LibreTranslateAPI(server.url, key).detect("a")
        # OmegaT sends no key, but posts to whatever URL it is given.
        form = {"q": "a", "source": "en", "target": "de"}
        assert server.post("/translate?api_key=sésame", data=form).json()["translatedText"] == "A"
        assert server.get("/languages", headers={"Host": "mt.example"}).ok
        assert server.get("/frontend/settings").json()["keyRequired"]


def test_without_a_key_only_local_names_are_answered(server):
    hosts = {"localhost:1": 200, "[::1]:1": 200, "mt.example": 403, "localhost.example:1": 403}
    assert {h: server.get("/models", headers={"Host": h}).status_code for h in hosts} == hosts


def test_an_open_server_is_warned_of_and_an_empty_key_refused():
    assert "anyone who can reach" in access.Access(None, "0.0.0.0").warning
    assert access.Access("key", "0.0.0.0").warning is access.Access(None, "::1").warning is None
    with pytest.raises(UsageError, match="is empty"):
        access.key_from({"MTGRAPH_API_KEY": ""})


def test_waiting_requests_share_a_batch_and_a_full_queue_refuses():
    model = Model()
    with serving({"only": model}, queue=9) as server, ThreadPoolExecutor(9) as pool:
        model.gate.clear()
        first = pool.submit(server.translate, "first")
        until(lambda: model.batches)
        replies = pool.map(server.translate, "abcdefgh")
        until(lambda: server.queued() == 9)
        refused = server.ask("late")
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        model.gate.set()
        assert [first.result(), *replies] == ["FIRST", *"ABCDEFGH"]
        assert list(map(sorted, model.batches)) == [["first"], [*"abcdefgh"]]
        assert server.translate("late") == "LATE"


def test_a_client_that_leaves_frees_its_place_and_its_texts_are_dropped(caplog):
    model = Model()
    with serving({"only": model}) as server, ThreadPoolExecutor(1) as pool:
        model.gate.clear()
        with sent(server, f"Content-Length: {len(asking())}", asking(q="x")):
            until(lambda: model.batches)
            with sent(server, f"Content-Length: {len(asking())}", asking(q="y")):
                staying = pool.submit(server.translate, "z")
                until(lambda: server.queued() == 3)
        sent(server, "Content-Length: 100", b"{").close()
        until(lambda: server.queued() == 1)
        model.gate.set()
        assert staying.result() == "Z"
    assert model.batches == [["x"], ["z"]]
    assert not caplog.records


def test_a_text_that_fails_fails_alone_and_is_not_logged(server, caplog):
    reply = server.ask(["a", "secret poison", "b"]).json()
    assert reply["translatedText"] == ["A", "", "B"]
    assert [error["index"] for error in reply["errors"]] == [1]
    alone = server.ask("secret poison")
    assert alone.status_code == 500
    assert re.search("old: a text of 13 characters: ValueError at", caplog.text)
    assert "secret" not in caplog.text + alone.text
