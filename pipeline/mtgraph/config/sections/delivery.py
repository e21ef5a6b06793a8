"""The `export`, `publish` and `tracking` sections: where a run's results go."""

from typing import Annotated

from mtgraph.config import registry
from mtgraph.config.schema.declaration import Section
from mtgraph.config.schema.validators import Choice


class Export(Section, frozen=True):
    formats: list[Annotated[str, Choice("format", registry.EXPORT_FORMATS)]] | None = None
    """The forms to write, among `bergamot`, `ctranslate2`, `huggingface` and `marian`. By default
    they are all that the model is known to have."""
    int8: bool = False
    """Whether CTranslate2's form gets weights of 8 bits."""


class Publish(Section, frozen=True):
    location: str
    """The folder, or the address that fsspec knows (such as `s3://…`), that gets the versions."""
    version: str | None = None
    """The version's name. By default it is named after the model's content."""
    corpora: bool = False
    """Whether the training, validation and test sets are published too."""
    test_sets: bool | None = None
    """Whether its test sets are published, for a later gate. They are unless `corpora: false`."""


class Tracking(Section, frozen=True):
    tensorboard: str | None = None
    """A folder for TensorBoard's logs."""
    wandb: str | None = None
    """The project at Weights & Biases, as `PROJECT` or `ENTITY/PROJECT`."""
