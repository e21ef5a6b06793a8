"""Marian's transformer as something to train."""

import dataclasses
from pathlib import Path

from mtgraph.models.formats.folder import StoredModel
from mtgraph.models.network import Trainable
from mtgraph.models.transformer.network import Transformer


def load(folder: Path, dropout: float = 0.0) -> Trainable:
    return trainable(StoredModel.load(folder), dropout)


def trainable(stored: StoredModel, dropout: float = 0.0) -> Trainable:
    """A model without weights gets random ones."""
    network = Transformer(stored.architecture, dropout)
    if stored.weights:
        network.set_weights(stored.weights)
    bare = dataclasses.replace(stored, weights={})

    def save(folder: Path) -> None:
        dataclasses.replace(bare, weights=network.weights()).save(folder)

    return Trainable(network, stored.vocabularies, save)
