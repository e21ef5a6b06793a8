"""The config's `rl` section."""

from mtgraph.config import registry
from mtgraph.config.fields import COUNT, SHARE, Choice, Number, Section, optional

_REWARD = Section(
    {optional(name, f"Weight of the {name} reward"): Number(0) for name in registry.REWARDS}
)

RL = Section(
    {
        optional("algorithm", "How the policy is updated", "ppo"): Choice("algorithm", ["ppo"]),
        optional("steps", "Batches of rollouts to learn from", 200): COUNT,
        optional("reward", "Weights of the rewards", {"chrf": 0.5, "bleu": 0.5}): _REWARD,
        optional("prompts", "Source sentences per step", 16): COUNT,
        optional("samples", "Translations sampled per prompt", 8): Number(2, whole=True),
        optional("temperature", "Of sampling", 0.7): Number(0.01),
        optional("learning-rate", "Of the policy", 1e-4): Number(0),
        optional("ppo-epochs", "Passes over each batch of rollouts", 1): COUNT,
        optional("minibatches", "Updates per pass", 2): COUNT,
        optional("kl-coefficient", "Penalty for leaving the starting model", 0.02): Number(0),
        optional("gamma", "Discount", 1.0): SHARE,
        optional("gae-lambda", "Lambda of generalised advantage estimation", 0.95): SHARE,
        optional("clip-range", "Of the probability ratio", 0.2): Number(0),
        optional("value-clip-range", "Of the value's change", 0.2): Number(0),
        optional("value-coefficient", "Weight of the value loss", 0.5): Number(0),
        optional("max-prompt-tokens", "Longer prompts are left out, and counted", 64): Number(
            2, 256, whole=True
        ),
        optional("validate-every", "Steps between validations", 25): COUNT,
    }
)
