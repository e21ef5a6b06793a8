"""The config's `rl` section."""

from mtgraph.config import registry
from mtgraph.config.schema.validators import (
    COUNT,
    SHARE,
    Choice,
    Flag,
    ListOf,
    Number,
    Section,
    Text,
    optional,
)

DEFAULT_STEPS = 300
_FROM_0 = Number(0)
_REWARD = Section(
    {optional(name, reward.description): _FROM_0 for name, reward in registry.REWARDS.items()}
)
_GUARDS = Section(
    {
        optional("bleu", "How far BLEU may fall", 0.2): _FROM_0,
        optional("chrf", "How far chrF may fall", 0.2): _FROM_0,
        optional("length-ratio", "How much further from 1 the length ratio may be", 0.05): _FROM_0,
        optional("kl", "Largest KL from the starting model, per sentence", 25.0): _FROM_0,
    }
)

RL = Section(
    {
        optional("algorithm", "How advantages are estimated", "ppo"): Choice(
            "algorithm", ["ppo", "grpo"]
        ),
        optional("steps", f"Updates to make; else {DEFAULT_STEPS}"): COUNT,
        optional("epochs", "Passes over the prompts, in place of `steps`"): COUNT,
        optional("reward", "Weights of the rewards", {"chrf": 0.75, "bleu": 0.25}): _REWARD,
        optional(
            "comet-model", "For `comet`: a folder or `NAME@COMMIT`; else wmt22-comet-da"
        ): Text(),
        optional(
            "encoder", "For `embedding` and `learned`: a folder or a name; else MiniLM"
        ): Text(),
        optional("chrf-beta", "For `chrf`: how much more recall counts", 2.0): Number(0.1, 10),
        optional("function", "For `function`: `FILE.py:NAME`"): Text(),
        optional("reward-scaling", "Divide by the spread of all rewards so far", False): Flag(),
        optional("reward-clip", "Largest size of a reward after that", 10.0): Number(1e-6),
        optional("prompts", "Source sentences in each round of rollouts", 16): COUNT,
        optional("samples", "Rollouts for each prompt", 8): COUNT,
        optional("max-prompts", "Of more prompts, a sample is taken", 200_000): COUNT,
        optional("max-prompt-tokens", "Longer prompts are left out, and counted", 64): Number(
            2, 256, whole=True
        ),
        optional("max-new-tokens", "Longest rollout", 150): Number(1, 500, whole=True),
        optional("search", "How rollouts are made", "sampling"): Choice(
            "search", ["sampling", "beam"]
        ),
        optional("temperature", "Of the policy", 0.7): Number(0.01),
        optional("beam-size", "For validation, and for `search: beam`", 4): COUNT,
        optional("batch-size", "Rollouts for each update; else all of a round's"): COUNT,
        optional("ppo-epochs", "Passes over each round's rollouts", 1): COUNT,
        optional("optimizer", "As for the teacher", "muon"): Choice("optimizer", ["muon", "adamw"]),
        optional("learning-rate", "The first; else by the optimiser and the width"): _FROM_0,
        optional("final-learning-rate", "Where its cosine ends", 0.0): _FROM_0,
        optional("betas", "Of AdamW", [0.9, 0.98]): ListOf(Number(0, 0.999999)),
        optional("weight-decay", "Decoupled, on matrices and embeddings", 0.0): _FROM_0,
        optional(
            "frozen-layers", "Lowest layers of each stack that stay, with the embeddings", 0
        ): Number(0, whole=True),
        optional(
            "kl-coefficient", "Penalty for leaving the starting model; its first value", 0.005
        ): _FROM_0,
        optional(
            "kl-target", "KL per sentence at which the coefficient aims; else it is fixed"
        ): Number(1e-6),
        optional("kl-horizon", "Rollouts over which it adapts", 10_000): COUNT,
        optional("clip-range", "Of the probability ratio", 0.2): _FROM_0,
        optional("gamma", "PPO's discount", 1.0): SHARE,
        optional("gae-lambda", "PPO's lambda of generalised advantage estimation", 0.95): SHARE,
        optional("value-clip-range", "Of the change of PPO's values", 0.2): _FROM_0,
        optional("value-coefficient", "Weight of PPO's value loss", 0.5): _FROM_0,
        optional(
            "precision", "The type of matrix products; else `bfloat16` on a GPU that has it"
        ): Choice("precision", ["float32", "bfloat16"]),
        optional("validate-every", "Steps between validations", 150): COUNT,
        optional("guards", "What a tuned model may lose on validation", {}): _GUARDS,
    }
)
