"""From a teacher's candidates to the pairs that a student learns, and on to the student itself."""

import json

import pytest

from mtgraph.filters.worst_translations import Limits
from mtgraph.models.formats.description import Description
from mtgraph.steps import translate
from mtgraph.training.rl.choosing import Sentence, choose
from mtgraph.training.rl.rewards.mixture import RewardMixture
from support import steps, toy
from support.project import TINY_TEACHER, read_pairs

TRAIN, MONO, DEV, TEST = (
    toy.pairs(600),
    toy.pairs(600, 600),
    toy.pairs(30, 1300),
    toy.pairs(40, 1400),
)
NO_REWARDS = RewardMixture({}, {})


def test_without_a_reference_the_candidate_that_agrees_most_is_chosen():
    candidates = [
        "Ein Hund bellt.",
        "Die Katze schläft hier.",
        "Die Katze schläft.",
        "Eine Katze schläft.",
    ]
    [choice] = choose([Sentence("The cat sleeps.", None, candidates)], NO_REWARDS, 1.0)
    assert choice.translation == "Die Katze schläft."


def test_a_faulty_candidate_is_passed_over_whatever_its_reward():
    source = "The cat sleeps here."
    sentences = [
        Sentence(source, None, [source, "Katze Katze Katze", "Die Katze schläft hier."]),
        Sentence(source, None, [source, "…"]),
        Sentence(source, None, []),
    ]
    choices = choose(sentences, NO_REWARDS, 0.0)
    assert choices[0].translation == "Die Katze schläft hier."
    assert [choice.fault for choice in choices] == [None, "copied", "no-translation"]


def test_the_worst_are_found_among_pairs_of_their_own_length():
    short = [(("a" * 8, "b" * 8), number / 1000) for number in range(100)]
    long = [(("a" * 80, "b" * 80), 0.5 + number / 1000) for number in range(100)]
    limits = Limits.of(short + long, 0.105)
    for own in (short, long):
        assert [limits.objection(*each) for each in own] == ["low-reward"] * 10 + [None] * 90
    assert limits.objection(("a" * 80, "b" * 20), 1.0) == "odd-length"
    equal = Limits.of([(pair, 1.0) for pair, _ in long], 0.5)
    assert equal.objection(long[0][0], 1.0) is None


def configure(project, **sections):
    project.write_pairs("mono", MONO)
    project.configure(
        [{"name": project.write_pairs("train", TRAIN), "trusted": True}],
        devtest=[project.write_pairs("dev", DEV)],
        test=[project.write_pairs("test", TEST)],
        datasets={"mono-src": [{"name": "file_mono.en", "trusted": True}]},
        **sections,
    )


@pytest.fixture
def distilled(project, tmp_path, monkeypatch):
    """Runs up to `merge-distilled`, with a teacher whose candidates the test decides."""

    def run(candidates_of, *assignments):
        class Teacher:
            def candidates(self, lines):
                return list(map(candidates_of, lines))

        monkeypatch.setattr(translate, "_translator", lambda *_: Teacher())
        configure(project, teacher={"model": "hf:some/teacher", "epochs": 0}, student={})
        root = tmp_path / "-".join(["tasks", *assignments]).replace("/", "")[:100]
        tasks = steps.planned(project, "target-stage=merge-distilled", *assignments)
        (model := root / "pretrained-en-de/output/model").mkdir(parents=True)
        Description("en", "de", 2, "huggingface").write(model)
        outputs = [steps.run_task(t, root) for t in tasks.values() if t.kind != "pretrained"]
        return outputs[-1], json.loads((outputs[-1] / "stats.json").read_text())

    return run


def test_the_reference_decides_and_bad_pairs_are_dropped_whatever_the_shards(distilled):
    german = dict(TRAIN + MONO)
    spoilt = {
        MONO[0][0]: [],
        MONO[1][0]: [TEST[0][1]],
        MONO[2][0]: ["Ja."],
        MONO[3][0]: ["Le professeur achète une vieille chaise derrière la maison."],
    }

    def candidates_of(line):
        if (line, german[line]) in TRAIN:
            return ["Das ist ein ganz anderer und falscher Satz.", german[line]]
        return spoilt.get(line, [german[line]])

    folder, stats = distilled(candidates_of)
    assert read_pairs(folder) == MONO[4:] + TRAIN
    reasons = ["no-translation", "in-validation-or-test", "odd-length", "wrong-language"]
    assert {k: v for k, v in stats["dropped"].items() if v} == dict.fromkeys(reasons, 1)
    assert stats["choosing"]["reranked"] == len(TRAIN)
    other, other_stats = distilled(candidates_of, "distillation.shards=3")
    assert (read_pairs(other), other_stats) == (read_pairs(folder), stats)


def test_a_correction_replaces_the_teachers_translation(project, distilled):
    fixed = (MONO[0][0], "Das ist die richtige Übersetzung dieses Satzes.")
    name = project.write_pairs("fixed", [fixed])
    german = dict(TRAIN + MONO)
    folder, _ = distilled(lambda line: [german[line]], f"datasets.corrections=['{name}']")
    pairs = read_pairs(folder)
    assert [pair for pair in pairs if pair[0] == fixed[0]] == [fixed] == pairs[-1:]
    assert json.loads((folder / "sizes.json").read_text()) == [len(pairs) - 1, 1]


def test_without_any_pairs_the_student_validates_on_distilled_ones(distilled):
    german = dict(MONO)
    folder, _ = distilled(lambda line: [german[line]], "datasets.train=[]", "datasets.devtest=[]")
    held_out = read_pairs(folder, "devtest")
    assert len(held_out) == len(MONO) // 20
    assert sorted(held_out + read_pairs(folder)) == sorted(MONO)


@pytest.mark.long(minutes=3)
def test_an_ensemble_teaches_a_student_that_is_judged_as_it_ships(project):
    student = TINY_TEACHER | {"width": 64, "epochs": 4}
    configure(
        project,
        experiment={"teacher-ensemble": 2, "spm-vocab-size": 450},
        teacher=TINY_TEACHER | {"epochs": 10},
        distillation={"candidates": 2, "shards": 1},
        student=student,
        export={"formats": ["bergamot"]},
        gate={"floors": {"chrf": 85}},
    )
    tasks = project.run()
    scores = {
        (row := json.loads((folder / "metrics.json").read_text()))["model"]: row["chrf"]["score"]
        for folder in tasks.outputs("evaluate")
    }
    assert scores.keys() == {
        "train-teacher",
        "train-teacher-2",
        "join-teachers",
        "train-student",
        "quantize",
    }
    assert min(scores["join-teachers"], scores["quantize"]) > 85
    summary = (tasks.output("report") / "summary.md").read_text()
    assert "**✓ Passed:** quantize, the student," in summary
    page = (tasks.output("report") / "report.html").read_text()
    assert "The teacher, join-teachers, gave" in page
    assert 'aria-label="chrF against source words per CPU-second"' in page
    assert {path.name for path in (tasks.output("export") / "bergamot").iterdir()} >= {
        "model.ende.intgemm.alphas.bin",
        "vocab.ende.spm",
        "lex.50.50.ende.s2t.bin",
        "metadata.json",
    }
    source, reference = TEST[0]
    assert (
        project.mtgraph("translate", "run:latest", stdin=f"{source}\n").stdout == f"{reference}\n"
    )
    assert "quantize" in project.mtgraph("runs").stdout
