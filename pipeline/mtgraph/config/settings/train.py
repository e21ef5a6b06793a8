from mtgraph.config.registry import Criterion as Criterion
from mtgraph.config.sections.teacher import Hyperparameters, Shape
from mtgraph.config.settings.base import LanguagePair


class Recipe(Hyperparameters, frozen=True):
    from_pairs: int = 0  # the least training pairs for which it is chosen
    shape: Shape | None = None  # none when a pretrained model is the start
    rate_width: int | None = None  # for which the learning rate holds; a wider start gets less
    guided_alignment: float | None = None  # the weight of the loss on the input's alignments


class Settings(LanguagePair, frozen=True, omit_defaults=True):
    seed: int
    recipes: list[Recipe]
    best_model: Criterion
    marian_args: dict[str, str]
    section: str = "teacher"  # of the config, for messages
    learns_terms: bool = False  # whether the tokens are annotated with terms

    def recipe_for(self, pairs: int) -> Recipe:
        return [recipe for recipe in self.recipes if recipe.from_pairs <= pairs][-1]
