"""A native model, by CTranslate2."""

from pathlib import Path

from mtgraph.models import ctranslate
from mtgraph.models.decoders import search
from mtgraph.models.decoders.base import Options
from mtgraph.models.folder import StoredModel
from mtgraph.models.translator import Translator


def create(folder: Path, options: Options) -> Translator:
    model = StoredModel.load(folder)
    ctranslate.convert(model, options.scratch, options.int8)
    return search.translator(options.scratch, model.vocabularies, options)
