from mtgraph.config.settings.base import LanguagePair, Record


class Recipe(Record, frozen=True):
    from_pairs: int
    encoder_layers: int
    decoder_layers: int
    width: int
    feed_forward: int
    heads: int
    dropout: float
    label_smoothing: float
    epochs: int
    batch_tokens: int
    learning_rate: float
    warmup_share: float
    decay_share: float
    max_tokens: int


class Settings(LanguagePair, frozen=True):
    seed: int
    recipes: list[Recipe]
    marian_args: dict[str, str]

    def recipe_for(self, pairs: int) -> Recipe:
        return [recipe for recipe in self.recipes if recipe.from_pairs <= pairs][-1]
