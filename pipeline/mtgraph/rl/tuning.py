"""The loop of RL fine-tuning. It keeps the best model on validation, the starting one included."""

from dataclasses import dataclass
from statistics import fmean

import torch

from mtgraph.config.settings.rl_finetune import Tuning
from mtgraph.corpus.segments import batched
from mtgraph.events import Events
from mtgraph.models.architecture import Weights
from mtgraph.models.generation import generate
from mtgraph.models.network import Network
from mtgraph.models.tokenizer import Tokenizer
from mtgraph.rl.learner import DivergedError, Learner
from mtgraph.rl.prompts import Prompt, by_length, endless_batches
from mtgraph.rl.rewards.base import Attempt, Reward

_VALIDATION_BATCH = 128


@dataclass(frozen=True)
class Tuned:
    weights: Weights
    chosen_step: int  # 0 is the starting model
    validation_rewards: dict[int, float]  # by step


def tune(
    model: Network,
    vocabulary: Tokenizer,
    reward: Reward,
    tuning: Tuning,
    *,
    prompts: list[Prompt],
    validation: list[Prompt],
    seed: int,
    events: Events,
) -> Tuned:
    torch.manual_seed(seed)
    learner = Learner(model, vocabulary, reward, tuning)
    batches = endless_batches(prompts, tuning.prompts, seed)
    rewards: dict[int, float] = {}
    chosen_step, chosen_weights = 0, model.weights()
    for step in range(tuning.steps + 1):
        if step:
            try:
                events.metrics(step, **learner.step(next(batches)))
            except DivergedError:
                events.warning(f"the policy diverged at step {step}; lower rl.learning-rate")
                break
        if step % tuning.validate_every == 0 or step == tuning.steps:
            rewards[step] = _greedy_reward(model, vocabulary, reward, validation)
            events.metrics(step, validation_reward=rewards[step])
            if rewards[step] > rewards[chosen_step]:
                chosen_step, chosen_weights = step, model.weights()
        events.progress("tuning", step, tuning.steps)
    return Tuned(chosen_weights, chosen_step, rewards)


def _greedy_reward(
    model: Network, vocabulary: Tokenizer, reward: Reward, prompts: list[Prompt]
) -> float:
    attempts: list[Attempt] = []
    for batch in batched(sorted(prompts, key=by_length), _VALIDATION_BATCH):
        responses = generate(model, [prompt.ids for prompt in batch], samples=1, temperature=0)
        attempts += map(Prompt.attempt, batch, map(vocabulary.decode, responses))
    return fmean(reward(attempts))
