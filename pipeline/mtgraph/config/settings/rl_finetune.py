from typing import Literal

from mtgraph.config.settings.base import LanguagePair, Record


class Guards(Record, frozen=True):
    bleu: float
    chrf: float
    length_ratio: float
    kl: float


class Tuning(Record, frozen=True):
    algorithm: Literal["ppo", "grpo"]
    steps: int | None
    epochs: int | None
    reward: dict[str, float]
    chrf_beta: float
    reward_scaling: bool
    reward_clip: float
    prompts: int
    samples: int
    max_prompts: int
    max_prompt_tokens: int
    max_new_tokens: int
    search: Literal["sampling", "beam"]
    temperature: float
    beam_size: int
    batch_size: int | None
    ppo_epochs: int
    optimizer: Literal["muon", "adamw"]
    learning_rate: float | None
    final_learning_rate: float
    betas: tuple[float, float]
    weight_decay: float
    frozen_layers: int
    kl_coefficient: float
    kl_target: float | None
    kl_horizon: int
    gamma: float
    gae_lambda: float
    clip_range: float
    value_clip_range: float
    value_coefficient: float
    validate_every: int
    guards: Guards
    precision: Literal["float32", "bfloat16"] | None = None  # none leaves it to the device


class Settings(LanguagePair, frozen=True):
    seed: int
    tuning: Tuning
    function: str | None  # `FILE.py:NAME`, among the inputs
