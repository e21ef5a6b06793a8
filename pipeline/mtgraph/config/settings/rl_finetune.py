from mtgraph.config.settings.base import LanguagePair, Record


class Tuning(Record, frozen=True):
    algorithm: str
    steps: int
    reward: dict[str, float]
    prompts: int
    samples: int
    temperature: float
    learning_rate: float
    ppo_epochs: int
    minibatches: int
    kl_coefficient: float
    gamma: float
    gae_lambda: float
    clip_range: float
    value_clip_range: float
    value_coefficient: float
    max_prompt_tokens: int
    validate_every: int


class Settings(LanguagePair, frozen=True):
    seed: int
    tuning: Tuning
