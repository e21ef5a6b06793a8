"""Decodes a native model with CTranslate2 or, if it has an SSRU, which that lacks, with PyTorch."""

from pathlib import Path

from mtgraph.inference.decoders import self_attention
from mtgraph.inference.decoders.base import Options
from mtgraph.inference.translator import Translator
from mtgraph.models.formats.native_folder import StoredModel


def create(folder: Path, options: Options) -> Translator:
    model = StoredModel.load(folder)
    if model.architecture.decoder == "ssru":
        translator = _by_torch(model, folder, options)
    else:
        translator = self_attention.translator(model, options)
    if model.memory and options.uses_memory:
        from mtgraph.inference.recall import Recall  # Other models start faster without SciPy.

        translator.recall = Recall(model, options.beam_size)
    return translator


def _by_torch(model: StoredModel, folder: Path, options: Options) -> Translator:
    # Only now, since torch takes seconds to import.
    from mtgraph.inference.decoders import torch_search
    from mtgraph.models import device
    from mtgraph.models.networks.native import trainable

    with device.borrowed():  # The search's own threads keep their settings.
        return torch_search.translator(trainable(model), folder, options)
