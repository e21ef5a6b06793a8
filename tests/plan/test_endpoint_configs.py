"""What is planned for a model at an endpoint, and what is refused. No request is sent."""

import pytest

from mtgraph.errors import UsageError
from mtgraph.plan.load import load
from support import steps, toy

URL = "http://server.invalid/v1"


@pytest.fixture
def project(project):
    test, teacher = project.write_pairs("a", toy.pairs(5)), {"model": "api:llm", "endpoint": URL}
    project.configure([], test=[test], teacher=teacher)
    return project


def digests(project, *assignments):
    return {label: task.digest for label, task in steps.planned(project, *assignments).items()}


def test_only_what_can_change_a_translation_changes_a_digest(project):
    before, endpoint = digests(project), f"teacher.endpoint={{url: {URL}/, "
    limits = "concurrency: 2, max-requests: 9, retries: 1, timeout: 9, key-variable: OWN}"
    assert digests(project, endpoint + limits) == before
    after = digests(project, endpoint + "prompt: '{src} {pair} {text}'}")
    assert all(after[label] != before[label] for label in before if label.startswith("decode"))


def test_distilling_and_back_translating_take_no_gpu_and_no_torch(project):
    tasks = steps.planned(
        project,
        "teacher={model: nano}",
        f"backward={{model: 'api:llm', endpoint: '{URL}'}}",
        "datasets.train=['file_a.[LANG]']",
        "datasets.mono-trg=[file_a.de]",
        "target-stage=back-translate",
    )
    tasks |= steps.planned(
        project, "student={model: nano}", "datasets.mono-src=[file_a.en]", "target-stage=distill"
    )
    asking = [task for task in tasks.values() if task.step.name == "translate"]
    assert {task.kind for task in asking} == {"back-translate", "distill"}
    for task in asking:
        assert (task.step.endpoint.url, task.step.resources.gpus) == (URL, "none")
        assert "torch" not in task.step.environment


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("teacher.endpoint=null", "api:llm needs teacher.endpoint"),
        ("teacher.model='api:'", "the name by which the server knows the model"),
        ("teacher.model=hf:a/b", "needs teacher.model to be an address such as api:NAME"),
        (f"gate.endpoint={URL}", "needs gate.baseline to be an address such as api:NAME"),
        ("teacher.endpoint=server.invalid:1", "expected a server's base address"),
        ("teacher.endpoint=http://server.invalid:port", "expected a server's base address"),
        (f"teacher.endpoint={{url: {URL}, prompt: Translate}}", "the prompt needs {text}"),
        (f"teacher.endpoint={{url: {URL}, system: '{{target_language}}'}}", "did you mean"),
        (f"teacher.endpoint={{url: {URL}, parameters: {{stream: true}}}}", "sets this field"),
        ("teacher.prefix=hello", "use endpoint.prompt"),
        ("teacher.epochs=1", "cannot be trained"),
        ("rl={}", "cannot be tuned"),
        ("export.formats=[marian]", "add a `student` section"),
        ("publish.location=out", "add a `student` section"),
        ("gate={baseline: 'api:b', endpoint: 'http://other.invalid'}", "would get the same key"),
    ],
)
def test_what_cannot_work_is_refused(project, assignment, message):
    with pytest.raises(UsageError, match=message):
        load(str(project.folder / "run.yml"), [assignment])


@pytest.mark.parametrize(
    ("endpoint", "message"),
    [
        ("http://hush@server.invalid/v1", "must hold no credentials"),
        (f"{URL}?key=hush", "must hold no credentials"),
        ({"url": URL, "key-variable": "sk-hush"}, "the key itself belongs"),
    ],
)
def test_a_key_in_the_config_is_refused_and_not_repeated(project, endpoint, message):
    project.configure([], teacher={"model": "api:llm", "endpoint": endpoint})
    with pytest.raises(UsageError, match=message) as raised:
        load(str(project.folder / "run.yml"))
    assert "hush" not in str(raised.value)
