"""The rewards, and RL through the graph."""

import json
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest

from mtgraph.config import registry
from mtgraph.config.sections.rl import Tuning
from mtgraph.errors import MtgraphError, UsageError
from mtgraph.plan.load import load
from mtgraph.training.rl.rewards import (
    bleu,
    chrf,
    language,
    numbers,
    placeholders,
    repetition,
    urls,
)
from mtgraph.training.rl.rewards.base import Hypothesis
from mtgraph.training.rl.rewards.mixture import RewardMixture
from support import toy
from support.project import TINY_TEACHER, Project

CONTEXT = SimpleNamespace(settings=SimpleNamespace(src="en", trg="de", chrf_beta=2))


def test_length_cannot_game_the_default_reward():
    reference = "Der Lehrer malt das grüne Boot im Garten."
    honest = "Der Lehrer malt das Boot im Garten."
    gamed = [f"{honest} Das grüne Boot, ein grünes Schiff.", f"{honest} {honest}", "Der Lehrer", ""]
    hypotheses = [Hypothesis("", reference, t) for t in [reference, honest, *gamed]]
    rewards = {"chrf": chrf.create(CONTEXT), "bleu": bleu.create(CONTEXT)}
    best, fair, *others = RewardMixture(rewards, Tuning().reward)(hypotheses).total
    assert best == pytest.approx(1)
    assert max(others) < fair < best
    assert others[-1] < 0


@pytest.mark.parametrize(
    ("module", "source", "good", "bad", "penalty"),
    [
        (placeholders, "<b>{n}</b> %s", "%s <b>{n}</b>", "<b>{n}</b>", -0.25),
        (numbers, "1,200.5 at 3 pm", "1.200,5 um 15 Uhr", "1.200,5 um 4 Uhr", -0.5),
        (urls, "See https://a.org/x.", "Siehe https://a.org/x", "Siehe https://a.org/y.", -1),
        (repetition, "the dog", "der Hund, der die die Katze sah", "der Hund der Hund", -1),
        (repetition, "ha", "哈哈", "哈哈哈哈哈哈", -1),
        (language, "A red boat sinks", "Ein rotes Boot sinkt", "a red boat sinks.", -1),
        (language, "x", "OK", "Le bateau rouge coule lentement dans la rivière", -1),
    ],
)
def test_penalties(module, source, good, bad, penalty):
    assert module.create(CONTEXT)([Hypothesis(source, None, t) for t in (good, bad)]) == [
        0,
        penalty,
    ]


def test_an_empty_translation_gets_the_lowest_reward_and_twins_keep_their_own_references():
    def shortness(hypotheses):
        return [-len(a.translation) - len(a.reference) for a in hypotheses]

    hypotheses = [Hypothesis("same", *texts) for texts in [("a", "xx"), ("bbb", "xx"), ("a", " ")]]
    first, second, empty = RewardMixture({"own": shortness}, {"own": 2})(hypotheses).total
    assert (first, second) == (-6, -10)
    assert empty < second
    with pytest.raises(MtgraphError, match="one finite number for each of 3"):
        RewardMixture({"own": lambda _: [1, float("nan"), 1]}, {"own": 1})(hypotheses)


@pytest.mark.parametrize(
    ("rl", "datasets", "message"),
    [
        ({"steps": 1, "epochs": 1}, {}, "give steps or epochs"),
        ({"algorithm": "grpo", "gamma": 0.9}, {}, "rl.gamma: only PPO reads this"),
        ({"reward": {"learned": 1}}, {}, "needs datasets.preferences"),
        ({}, {"prompts": ["file_train.en"]}, "chrf needs references"),
        ({"reward": {"function": 1}, "function": "broken.py:f"}, {}, "broken.py:2: invalid syntax"),
        ({"algorithm": "dpo"}, {}, "DPO needs datasets.preferences"),
        ({"algorithm": "dpo", "reward": {"bleu": 1}}, {}, "rl.reward: only PPO or GRPO reads this"),
        ({"algorithm": "dpo"}, {"prompts": ["file_train.en"]}, "they must be pairs"),
        ({"dpo-beta": 0.2}, {}, "rl.dpo-beta: only DPO reads this"),
        ({"tunes": ["student"]}, {}, "there is no student"),
        ({"supervised-weight": 1}, {"prompts": ["file_train.en"]}, "the prompts have none"),
        ({"comet-model": "a/b"}, {}, "only the comet reward reads this"),
    ],
)
def test_settings_that_cannot_work_are_explained(project, rl, datasets, message):
    (project.folder / "broken.py").write_text("import os\ndef f(:\n")
    project.configure([project.write_pairs("train", toy.pairs(3))], rl=rl, datasets=datasets)
    with pytest.raises(UsageError) as error:
        load(str(project.folder / "run.yml"))
    assert message in str(error.value)


def test_the_t5_recipe_plans_offline(project):
    tasks = json.loads(project.mtgraph("plan", "t5-ppo-comet", "--json").stdout)["tasks"]
    kinds = {task["kind"] for task in tasks}
    assert {"pretrained", "prompts", "metric-model", "toolchain", "rl-finetune"} <= kinds
    assert "train-teacher" not in kinds


FUNCTION = """
from helper import LIKED

def liking(sources, translations, references):
    assert references == [None] * len(sources) or all(references)
    return [LIKED in text for text in translations]
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("rl"))
    (project.folder / "own.py").write_text(FUNCTION)
    (project.folder / "helper.py").write_text("LIKED = 'Boot'")
    generator, pairs = random.Random(0), toy.pairs(80, 1000)
    with (project.folder / "liked.jsonl").open("w") as file:
        for source, good in pairs:
            choice, bad = generator.randrange(2), generator.choice(pairs)[1]
            row = {
                "input_text": source,
                f"candidate_{choice}": good,
                f"candidate_{1 - choice}": bad,
            }
            print(json.dumps(row | {"choice": choice}), file=file)
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(700)), "trusted": True}],
        datasets={"prompts": ["file_train.en"]},
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER | {"epochs": 3},
        rl={"steps": 4, "prompts": 3, "reward": {"function": 1}, "function": "own.py:liking"},
        export={"formats": []},
        resources={"cores": 1},
    )
    return project


@pytest.mark.downloads
def test_preferences_lead_through_rl_on_monolingual_prompts_to_the_report(shared):
    free = {name: 1 for name, reward in registry.REWARDS.items() if not reward.needs_references}
    del free["comet"], free["terms"]  # which need a toolchain, and a glossary
    tasks = shared.run(
        f"--set=rl.reward={json.dumps(free)}",
        "--set=datasets.preferences=[file_liked.jsonl]",
        "--set=rl.algorithm=grpo",
        "--set=reward-model={damaged: 60}",
    )
    ranker = tasks.stats("reward-model")
    assert ranker["accuracy"] > 0.9 > ranker["shorter-wins"]
    held_out = len(tasks.pairs("merge", "devtest") + tasks.pairs("merge", "test-0"))
    assert tasks.stats("prompts")["dropped"]["in-validation-or-test"] == held_out

    tuned = tasks.stats("rl-finetune")
    start = tuned["validation"][0]
    assert 0 < start["reward-learned"] < 1
    assert start["reward-embedding"] > 0.3
    page = (tasks.output("report") / "report.html").read_text()
    assert tuned["verdict"] in page
    assert f"{ranker['accuracy']:.1%}" in page


def test_the_code_of_a_reward_function_enters_the_digest_and_its_errors_are_located(shared):
    before = shared.plan()
    (shared.folder / "own.py").write_text(f"{FUNCTION}# a comment\n")
    assert shared.plan().changed_since(before) == set()
    (shared.folder / "helper.py").write_text("LIKED = 7")
    assert shared.plan().changed_since(before) == {"rl-finetune", "decode", "evaluate", "report"}
    stderr = shared.run("--target=rl-finetune", status=1).stderr
    (shared.folder / "helper.py").write_text("LIKED = 'Boot'")
    assert "own.py:6: TypeError" in stderr
    assert "The run failed, but it got as far as" in stderr


def test_a_bad_preference_is_located(shared):
    (shared.folder / "bad.jsonl").write_text(
        '\n{"input_text": "a", "candidate_0": "b", "candidate_1": "c", "choice": 2}'
    )
    changes = ["--set=rl={reward: {learned: 1}}", "--set=datasets.preferences=[file_bad.jsonl]"]
    assert (
        "bad.jsonl:2: choice must be 0 or 1"
        in shared.run(*changes, "--target=dataset", status=1).stderr
    )


ON_TWO_RANKS = """
import functools, sys
from pathlib import Path
import torch
from mtgraph.plan.load import load
from mtgraph.training.rl.learner import Learner
from mtgraph.executors import in_process
from mtgraph.steps import rl_finetune
from mtgraph.training import ranks

def checked(self, *arguments, update=Learner._step):
    metrics = update(self, *arguments)
    weights = torch.cat([p.detach().flatten() for p in self.policy.parameters()])
    assert torch.equal(*ranks.gathered(weights))
    return metrics

Learner._step = checked

if __name__ == "__main__":
    config = load("run.yml", ["target-stage=rl-finetune", *sys.argv[2:]])
    with in_process.job(config, "rl-finetune", Path(".mtgraph"), Path(sys.argv[1])) as given:
        ranks.run(functools.partial(rl_finetune.run_as_rank, *given), 2, on_gpus=False)
"""


@pytest.mark.parametrize(
    "changes",
    [
        ["rl={steps: 12, prompts: 3, samples: 2, batch-size: 2, kl-target: 1}"],
        ["rl={steps: 12, prompts: 3, algorithm: dpo}", "datasets.preferences=[file_liked.jsonl]"],
    ],
    ids=["ppo", "dpo"],
)
def test_two_ranks_with_unequal_shares_keep_the_same_weights(shared, tmp_path, changes):
    """One has two prompts and the other one, and so nothing for some minibatches."""
    (tmp_path / "script.py").write_text(ON_TWO_RANKS)
    command = [sys.executable, tmp_path / "script.py", tmp_path, *changes, "datasets.prompts=[]"]
    subprocess.run(command, cwd=shared.folder, check=True, timeout=300)
    stats = json.loads((tmp_path / "stats.json").read_text())
    assert stats["steps"] == 12
    assert stats["validation"][-1]["kl"] != 0
