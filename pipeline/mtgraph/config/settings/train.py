from typing import Literal

from mtgraph.config.settings.base import LanguagePair, Record

Criterion = Literal["cross-entropy", "chrf", "bleu"]


class Shape(Record, frozen=True):
    encoder_layers: int
    decoder_layers: int
    width: int
    feed_forward: int
    heads: int


class Recipe(Record, frozen=True):
    from_pairs: int
    shape: Shape | None  # none when a pretrained model is the start
    init_scale: float
    dropout: float
    label_smoothing: float
    epochs: int
    max_hours: float | None
    batch_tokens: int
    accumulation: int
    max_tokens: int
    optimizer: Literal["muon", "adamw"]
    learning_rate: float
    weight_decay: float
    gradient_clip: float
    schedule: Literal["linear", "cosine", "inverse-sqrt"]
    warmup_share: float
    decay_share: float
    averaging: float
    validate_every: int
    patience: int
    precision: Literal["float32", "bfloat16"] | None  # none leaves it to the device


class Settings(LanguagePair, frozen=True):
    seed: int
    recipes: list[Recipe]
    best_model: Criterion
    marian_args: dict[str, str]

    def recipe_for(self, pairs: int) -> Recipe:
        return [recipe for recipe in self.recipes if recipe.from_pairs <= pairs][-1]
