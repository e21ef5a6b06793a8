import dataclasses
from pathlib import Path

from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.networks.base import TrainableModel
from mtgraph.models.networks.transformer import Transformer


def load(folder: Path, dropout: float = 0.0) -> TrainableModel:
    return trainable(StoredModel.load(folder), dropout)


def trainable(stored: StoredModel, dropout: float = 0.0) -> TrainableModel:
    """Build the network of a stored model. If that has no weights, they are random.

    The model is saved without its memory, which would override what it learns.
    """
    network = Transformer(stored.architecture, dropout)
    if stored.weights:
        network.set_weights(stored.weights)
    bare = dataclasses.replace(stored, weights={}, memory={})

    def save(folder: Path) -> None:
        dataclasses.replace(bare, weights=network.weights()).save(folder)

    return TrainableModel(network, stored.vocabularies, save)
