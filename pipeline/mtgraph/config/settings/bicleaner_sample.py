from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.settings.bicleaner_model import Sample


class Settings(LanguagePair, frozen=True):
    sample: Sample
    enough_pairs: int | None  # for leaving the small sets out; none if the user has named the sets
