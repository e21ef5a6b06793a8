import msgspec
import pytest
import torch

from mtgraph.config.schema import ROOT
from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.settings.rl_finetune import Tuning
from mtgraph.events import Events
from mtgraph.models.generation import generate
from mtgraph.models.networks.native import trainable
from mtgraph.models.padding import Padded
from mtgraph.rl import ppo
from mtgraph.rl.learner import Learner
from mtgraph.rl.policy import Policy
from mtgraph.rl.prompts import prompts_of
from mtgraph.rl.rewards import bleu, chrf
from mtgraph.rl.rewards.base import Attempt
from mtgraph.rl.tuning import tune
from support import toy
from support.models import random_model


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return random_model(tmp_path_factory.mktemp("model"))


def tuning(**changes):
    rl = {key.replace("_", "-"): value for key, value in changes.items()}
    config = {"experiment": {"src": "en", "trg": "de"}, "datasets": {"train": ["x"]}, "rl": rl}
    return msgspec.convert(ROOT(config)["rl"], Tuning)


def test_advantages_match_a_hand_calculation():
    # The TD errors are 0.04, -0.02 and `last`; each later one counts 0.9 * 0.5 times as much.
    rewards = torch.tensor([[0.0, 0.0, 1.0, 0.0]])
    values = torch.tensor([[0.5, 0.6, 0.58 / 0.9, 0.0]])
    last = 1 - 0.58 / 0.9
    expected = [0.04 + 0.45 * (-0.02 + 0.45 * last), -0.02 + 0.45 * last, last, 0.0]
    advantages = ppo.generalized_advantages(rewards, values, gamma=0.9, lambda_=0.5)
    assert advantages[0].tolist() == pytest.approx(expected, abs=1e-6)


def test_the_score_goes_to_the_last_token_and_every_token_pays_for_its_divergence():
    mask = torch.tensor([[True, True, False]])
    rewards = ppo.token_rewards(torch.tensor([0.7]), torch.tensor([[1.0, -2.0, 0.0]]), mask, 0.1)
    assert rewards[0].tolist() == pytest.approx([-0.1, 0.9, 0.0])


def test_clipping_removes_the_gain_but_not_the_loss():
    losses = ppo.policy_losses(torch.tensor([2.0, 2.0]).log(), torch.tensor([1.0, -1.0]), 0.2)
    assert losses.tolist() == pytest.approx([-1.2, 2.0])


@pytest.mark.parametrize("module", [chrf, bleu])
def test_length_cannot_game_a_reward(module):
    reference = "Der Lehrer malt das grüne Boot im Garten."
    honest = "Der Lehrer malt das Boot im Garten."
    gamed = [f"{honest} Das grüne Boot, ein grünes Schiff.", f"{honest} {honest}", "Der Lehrer", ""]
    reward = module.create(LanguagePair("en", "de"))
    best, fair, *others = reward([Attempt("", reference, t) for t in [reference, honest, *gamed]])
    assert best == pytest.approx(1)
    assert max(others) < fair < best
    assert others[-1] == 0


@torch.no_grad()
def test_rollouts_and_their_probabilities_do_not_depend_on_the_batch(stored):
    model = trainable(stored).network
    sources = stored.vocabularies.src.encode(["Hi", *(src for src, _ in toy.pairs(3))])
    responses = generate(model, sources, 1, 0)
    assert responses == [generate(model, [source], 1, 0)[0] for source in sources]
    policy = Policy(model, 0.7)
    together = policy(Padded.of(sources), Padded.of(responses))[0].sum(1)
    alone = policy(Padded.of(sources[:1]), Padded.of(responses[:1]))[0].sum(1)
    assert together[0].item() == pytest.approx(alone.item(), abs=1e-4)


def share_of_digits(attempts):
    """No piece is part digit, so there is no local optimum to get stuck in."""
    return [sum(map(str.isdigit, a.translation)) / max(len(a.translation), 1) for a in attempts]


def test_ppo_learns_a_toy_reward(stored):
    torch.manual_seed(0)
    settings = tuning(learning_rate=0.005, kl_coefficient=0)
    learner = Learner(trainable(stored).network, stored.vocabularies.src, share_of_digits, settings)
    prompts = prompts_of([("a", ""), ("e", "")], stored.vocabularies.src, 64)
    steps = [learner.step(prompts) for _ in range(60)]
    assert steps[0]["kl"] == 0
    assert steps[0]["reward"] < 0.3
    assert steps[-1]["reward"] > 0.9


def test_the_starting_model_is_kept_when_nothing_beats_it(stored, tmp_path):
    model, prompts = (
        trainable(stored).network,
        prompts_of([("a", "")], stored.vocabularies.src, 64),
    )
    start = stored.vocabularies.src.decode(generate(model, [prompts[0].ids], 1, 0)[0])

    def closeness_to_start(attempts):
        return [float(a.translation == start) - len(a.translation) / 1000 for a in attempts]

    tuned = tune(
        model,
        stored.vocabularies.src,
        closeness_to_start,
        tuning(steps=3, learning_rate=1000, prompts=2, validate_every=1),
        prompts=prompts,
        validation=prompts,
        seed=1,
        events=Events(tmp_path / "events"),
    )
    assert tuned.chosen_step == 0
    assert all((tuned.weights[name] == weight).all() for name, weight in stored.weights.items())
