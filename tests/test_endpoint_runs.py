"""A teacher and a baseline at an endpoint, through the commands."""

import json
import shutil
import threading

import pytest
import zstandard

from support import llama_cpp, toy
from support.chat_server import error, serving
from support.project import until

KEY = "sk-test-0123456789abcdefghij"
PAIRS = toy.pairs(30)


def holding(key, folder):
    def content(path):
        if path.suffix != ".zst":
            return path.read_bytes()
        with zstandard.open(path) as file:
            return file.read()

    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    return [path for path in files if key.encode() in content(path)]


def test_no_reply_is_paid_for_twice_and_no_file_has_the_key(project):
    known, (echoed, refused), killed = dict(PAIRS), (PAIRS[1][0], PAIRS[2][0]), threading.Event()
    known |= {echoed: f"Your key is {KEY}", refused: "I'm sorry, but I can't help with that."}

    def answer(line):
        if len(server.requests) > 10:
            killed.wait(120)
        return (
            error(400, f"Bad header: Bearer {KEY}") if len(server.requests) == 15 else known[line]
        )

    with serving(answer, KEY) as server:
        project.env["OPENAI_API_KEY"] = KEY
        teacher = {"model": "api:llm", "endpoint": {"url": server.url, "concurrency": 1}}
        project.configure([], test=[project.write_pairs("test", PAIRS)], teacher=teacher)
        with project.start("run", "run.yml") as run:
            until(lambda: len(server.requests) > 10 or run.poll())
            run.kill()
            shown = [run.communicate()[1]]
        # The step dies with its runner, and then lets go of its lock.
        blocker = project.start("run", "run.yml", "--target=decode")
        until(lambda: len(server.requests) > 11 or blocker.poll())
        killed.set()
        shown.append(blocker.communicate()[1])
        assert "answered 400: Bad header: Bearer [key]" in shown[-1]
        assert not holding(KEY, project.folder)

        capped = project.run("--target=decode", "--set=teacher.endpoint.max-requests=20", status=1)
        assert "endpoint.max-requests is 20" in capped.stderr
        assert len(server.requests) == 20
        with serving(lambda line: f"Translation: {line}" if line == refused else line) as older:
            gate = {"baseline": "api:old", "endpoint": {"url": older.url, "key-variable": "none"}}
            changes = ["--set=teacher.endpoint.concurrency=4", f"--set=gate={json.dumps(gate)}"]
            tasks = project.run(*changes)
        assert {request.key for request in older.requests} == {None}
        verdict = json.loads((tasks.output("gate") / "gate.json").read_text())
        assert "no translation for 3%" in " ".join(verdict["cautions"])
        assert len(server.requests) == len(PAIRS) + 2  # the one under way, and the one that failed

        own = {task["label"]: tasks.output_of(task) for task in tasks}
        decoded = own["decode-pretrained-file-test"]
        hypotheses = (decoded / "hypotheses.txt").read_text().splitlines()
        assert hypotheses == ["" if src in (echoed, refused) else trg for src, trg in PAIRS]
        stats = json.loads((decoded / "stats.json").read_text())
        assert stats == {"dropped-replies": {"echoed-key": 1, "refusal": 1}}
        assert "dropped 2 of the endpoint's replies" in tasks.stderr
        speed = json.loads((decoded / "speed.json").read_text())
        assert (speed["cpu-seconds"], speed["model-bytes"]) == (None, None)
        assert (tasks.output("report") / "report.html").is_file()
        assert not holding(KEY, project.folder)
        assert KEY not in "".join([*shown, capped.stderr, tasks.stderr])

        # The stored folder names this server, but only the user may choose it.
        server.requests.clear()
        model, (source, target) = own["pretrained-en-de"] / "model", PAIRS[0]
        assert "--endpoint" in project.mtgraph("translate", model, stdin=source, status=2).stderr
        assert not server.requests
        named = project.mtgraph("translate", model, "--endpoint", server.url, stdin=source)
        assert named.stdout == f"{target}\n"


@pytest.mark.downloads
@pytest.mark.skipif(not shutil.which("llama-server"), reason="llama.cpp is not installed")
def test_smollm2_in_llama_cpp(project, tmp_path):
    """The model is far too small to translate well, and so gives much to drop."""
    pairs = [
        ("Der Hund ist groß.", "The dog is big."),
        ("Ich habe ein Haus.", "I have a house."),
        ("Das Wasser ist kalt.", "The water is cold."),
        ("Guten Morgen!", "Good morning!"),
        ("Wie heißt du?", "What is your name?"),
        ("Ein Mann trinkt Kaffee.", "A man is drinking coffee."),
        ("Die Kinder spielen im Garten.", "The children are playing in the garden."),
        ("Meine Mutter ist in Berlin.", "My mother is in Berlin."),
        ("{count} Dateien löschen?", "Delete {count} files?"),
        ("Eine Katze schläft auf dem Sofa.", "A cat is sleeping on the sofa."),
        ("Danke schön.", "Thank you."),
        ("Wort " * 1100, "Word"),  # more than the server's context holds
    ]
    llama_cpp.convert(weights := tmp_path / "model.gguf")
    with llama_cpp.serving(weights, KEY) as url:
        project.configure(
            [],
            test=[project.write_pairs("test", pairs, ("de", "en"))],
            experiment={"src": "de", "trg": "en"},
            teacher={"model": "api:smollm2", "endpoint": {"url": url, "concurrency": 2}},
        )
        command = ["translate", "api:smollm2", "--endpoint", url, "--pair", "de", "en"]
        project.env["OPENAI_API_KEY"] = "another-key"
        refused = project.mtgraph(*command, stdin="Hallo", status=1)
        assert "401: it does not accept the key in OPENAI_API_KEY" in refused.stderr

        project.env["OPENAI_API_KEY"] = KEY
        tasks = project.run("--target=decode")
        short = project.run("--target=decode", "--set=teacher.endpoint.max-tokens=1")
    hypotheses = (tasks.output("decode") / "hypotheses.txt").read_text().splitlines()
    dropped = tasks.stats("decode")["dropped-replies"]
    assert len(hypotheses) == len(pairs)
    assert sum(dropped.values()) == hypotheses.count("")
    assert dropped["too-long"] == 1
    assert any(found == wanted for found, (_, wanted) in zip(hypotheses, pairs, strict=True))
    assert not [line for line in hypotheses if "translat" in line.lower()]
    assert short.stats("decode")["dropped-replies"] == {"cut-off": 11, "too-long": 1}
    assert not holding(KEY, project.folder)
