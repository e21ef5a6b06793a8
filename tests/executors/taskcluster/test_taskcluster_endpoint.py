"""A teacher at an endpoint, on the double of Taskcluster."""

import contextlib
import json

import yaml

from support import toy
from support.chat_server import error, serving
from support.cluster.deployment import Deployment
from support.project import Project

KEY = "sk-test-0123456789abcdefghij"
SECRET = "project/mtgraph/level-1/endpoint"
PAIRS = toy.pairs(20)


def test_the_key_comes_from_a_secret_and_replies_outlast_a_failed_run(tmp_path):
    def answer(line):
        return error(503, f"No slot for {KEY}") if len(server.requests) == 9 else dict(PAIRS)[line]

    deployment = Deployment(tmp_path)
    services, project = deployment.services, Project(deployment.repository / "configs")
    with serving(answer, KEY) as server, contextlib.closing(services):
        config = {
            "experiment": {"src": "en", "trg": "de"},
            "datasets": {"test": [project.write_pairs("test", PAIRS)]},
            "teacher": {
                "model": "api:llm",
                "endpoint": {"url": server.url, "concurrency": 1, "retries": 0},
            },
            "target-stage": "decode",
        }
        (project.folder / "ci.yml").write_text(yaml.safe_dump(config))
        tasks = deployment.created_by(deployment.pull_request())
        [decoding] = (id_ for label, id_ in tasks.items() if label.startswith("decode"))
        readers = [id_ for id_ in tasks.values() if SECRET in json.dumps(services.tasks[id_])]
        assert readers == [decoding]

        deployment.work(tasks.values())
        assert f"there is no secret {SECRET}" in deployment.logs[decoding]
        assert "no key was sent; set OPENAI_API_KEY" in deployment.logs[decoding]

        server.requests.clear()
        services.secrets[SECRET] = {"OPENAI_API_KEY": KEY}
        deployment.rerun_check(decoding)
        assert deployment.attempt(decoding) == 75
        assert "No slot for [key]" in deployment.logs[decoding]
        deployment.work([decoding])
        assert services.states[decoding] == "completed", deployment.logs[decoding]
        assert len(server.requests) == len(PAIRS) + 1

        artifacts = services.artifacts[decoding]
        assert artifacts["public/build/hypotheses.txt"].decode().splitlines() == [
            target for _, target in PAIRS
        ]
        assert KEY not in repr([artifacts, services.tasks, deployment.logs])

        strangers = deployment.created_by(deployment.pull_request(8, trusted=False))
        assert [label for label in strangers if label.startswith("decode")]
        assert "secret" not in json.dumps([services.tasks[id_] for id_ in strangers.values()])
