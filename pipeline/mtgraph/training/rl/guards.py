"""Validates a policy, and accepts it only if the reward rose and every guard held."""

from statistics import fmean

import torch
import torch.nn.functional as F

from mtgraph.config.sections.rl import Guards, Tuning
from mtgraph.corpus.segments import batched
from mtgraph.inference import beam_search
from mtgraph.metrics.sacre import score_corpus
from mtgraph.models.tokenizers.base import Tokenizer
from mtgraph.training import ranks
from mtgraph.training.rl.learner import Learner
from mtgraph.training.rl.prompts import Prompt, by_length
from mtgraph.training.rl.rewards.base import Hypothesis
from mtgraph.training.rl.rewards.mixture import RewardMixture
from mtgraph.training.rl.rollouts import Rollouts

Scores = dict[str, float]

_BATCH = 32


@torch.no_grad()
def validate(
    learner: Learner,
    prompts: list[Prompt],
    tokenizer: Tokenizer,
    reward: RewardMixture,
    tuning: Tuning,
    language: str,
) -> Scores:
    """Score beam-search translations. The KL is summed over the positions of each translation."""
    network = learner.policy.network
    hypotheses: list[Hypothesis] = []
    kl = 0.0
    for batch in batched(sorted(prompts, key=by_length)[ranks.own() :: ranks.count()], _BATCH):
        sources = [prompt.ids for prompt in batch]
        with learner.policy.autocast():
            responses = beam_search.search(
                network, sources, 1, tuning.beam_size, tuning.max_new_tokens
            )
        hypotheses += map(Prompt.hypothesis, batch, map(tokenizer.decode, responses))
        rollouts = Rollouts.of(batch, responses, network.device)
        ours, theirs = (
            p.predict(rollouts)[1].log_softmax(1) for p in (learner.policy, learner.reference)
        )
        kl += float(F.kl_div(theirs, ours, reduction="sum", log_target=True))

    shares = ranks.gathered((hypotheses, reward(hypotheses), kl))
    translations = [hypothesis.translation for own, _, _ in shares for hypothesis in own]
    references = [hypothesis.reference or "" for own, _, _ in shares for hypothesis in own]
    parts = {
        f"reward-{name}": fmean(value for _, own, _ in shares for value in own.parts[name])
        for name in tuning.reward
    }
    return {
        "reward": fmean(value for _, own, _ in shares for value in own.total),
        **(parts if len(parts) > 1 else {}),
        **score_corpus(translations, references, language),
        "length-ratio": sum(map(len, translations)) / max(1, sum(map(len, references))),
        "kl": sum(own for _, _, own in shares) / len(prompts),
    }


def objections(scores: Scores, start: Scores, guards: Guards) -> list[str]:
    """List the reasons why this model cannot replace the starting model."""
    found = [] if scores["reward"] > start["reward"] else ["the reward did not rise"]
    for name, title in (("bleu", "BLEU"), ("chrf", "chrF")):
        if (fall := start[name] - scores[name]) > getattr(guards, name):
            found.append(f"{title} fell by {fall:.2f}")
    before, after = start["length-ratio"], scores["length-ratio"]
    if abs(after - 1) - abs(before - 1) > guards.length_ratio:
        found.append(f"the length ratio went from {before:.2f} to {after:.2f}")
    if not scores["kl"] <= guards.kl:
        found.append(f"the KL reached {scores['kl']:.1f}")
    return found
