from pathlib import Path

from mtgraph.inference.decoders import torch_search
from mtgraph.inference.decoders.base import Options
from mtgraph.inference.translator import Translator
from mtgraph.models.networks import ensemble


def create(folder: Path, options: Options) -> Translator:
    return torch_search.translator(ensemble.load(folder), folder, options)
