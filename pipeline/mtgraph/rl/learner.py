"""One step of PPO: sample translations, reward them, and learn from them."""

import copy
from typing import NamedTuple

import torch
from torch import Tensor

from mtgraph.config.settings.rl_finetune import Tuning
from mtgraph.models.generation import generate
from mtgraph.models.network import Network
from mtgraph.models.padding import Padded
from mtgraph.models.tokenizer import Tokenizer
from mtgraph.rl import ppo
from mtgraph.rl.policy import Policy
from mtgraph.rl.prompts import Prompt
from mtgraph.rl.rewards.base import Reward

_VALUE_HEAD_LEARNING_RATE = 1e-3  # it starts from nothing, unlike the model
_GRADIENT_NORM = 1.0


class DivergedError(Exception):
    """The policy's numbers are no longer finite."""


class _Experience(NamedTuple):
    """A row for each rollout."""

    source: Tensor
    source_mask: Tensor
    response: Tensor
    mask: Tensor
    log_probabilities: Tensor
    values: Tensor
    advantages: Tensor
    returns: Tensor


class Learner:
    def __init__(
        self, model: Network, vocabulary: Tokenizer, reward: Reward, tuning: Tuning
    ) -> None:
        self._vocabulary = vocabulary
        self._reward = reward
        self._tuning = tuning
        self._device = model.device
        self._policy = Policy(model, tuning.temperature).to(self._device)
        self._reference = copy.deepcopy(self._policy).requires_grad_(False)
        self._optimizer = torch.optim.Adam(
            [
                {"params": model.parameters(), "lr": tuning.learning_rate},
                {"params": self._policy.value_head.parameters(), "lr": _VALUE_HEAD_LEARNING_RATE},
            ],
            fused=True,
        )

    def step(self, prompts: list[Prompt]) -> dict[str, float]:
        """Returns the mean reward and KL divergence of the rollouts."""
        experience, metrics = self._experience(prompts)
        for _ in range(self._tuning.ppo_epochs):
            order = torch.randperm(len(experience.mask), device=self._device)
            for rows in order.chunk(self._tuning.minibatches):
                self._update(_Experience(*(column[rows] for column in experience)))
        return metrics

    @torch.no_grad()
    def _experience(self, prompts: list[Prompt]) -> tuple[_Experience, dict[str, float]]:
        tuning = self._tuning
        sources = [prompt.ids for prompt in prompts]
        responses = generate(self._policy.model, sources, tuning.samples, tuning.temperature)
        asked = [prompt for prompt in prompts for _ in range(tuning.samples)]
        attempts = [
            prompt.attempt(self._vocabulary.decode(response))
            for prompt, response in zip(asked, responses, strict=True)
        ]
        scores = torch.tensor(self._reward(attempts), device=self._device).view(len(prompts), -1)
        # Some sentences are simply harder. Taking that out leaves the value head a job it can do.
        centered = (scores - scores.mean(dim=1, keepdim=True)).flatten()

        source = Padded.of([prompt.ids for prompt in asked], self._device)
        response = Padded.of(responses, self._device)
        log_probabilities, values = self._policy(source, response)
        log_ratios = log_probabilities - self._reference(source, response)[0]
        rewards = ppo.token_rewards(centered, log_ratios, response.mask, tuning.kl_coefficient)
        advantages = ppo.generalized_advantages(rewards, values, tuning.gamma, tuning.gae_lambda)
        experience = _Experience(
            *source,
            *response,
            log_probabilities,
            values,
            advantages=ppo.whitened(advantages, response.mask),
            returns=advantages + values,
        )
        return experience, {"reward": scores.mean().item(), "kl": log_ratios.sum(1).mean().item()}

    def _update(self, old: _Experience) -> None:
        tuning = self._tuning
        source, response = Padded(old.source, old.source_mask), Padded(old.response, old.mask)
        log_probabilities, values = self._policy(source, response)
        log_ratios = log_probabilities - old.log_probabilities
        policy_losses = ppo.policy_losses(log_ratios, old.advantages, tuning.clip_range)
        value_losses = ppo.value_losses(values, old.values, old.returns, tuning.value_clip_range)
        loss = (policy_losses + tuning.value_coefficient * value_losses)[old.mask].mean()

        self._optimizer.zero_grad()
        torch.autograd.backward(loss)
        norm = torch.nn.utils.clip_grad_norm_(self._policy.parameters(), _GRADIENT_NORM)
        if not norm.isfinite():
            raise DivergedError
        self._optimizer.step()
