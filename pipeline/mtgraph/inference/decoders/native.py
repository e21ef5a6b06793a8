"""A native model, by CTranslate2."""

from pathlib import Path

from mtgraph.inference.decoders import search
from mtgraph.inference.decoders.base import Options
from mtgraph.inference.translator import Translator
from mtgraph.models.formats import ctranslate
from mtgraph.models.formats.folder import StoredModel


def create(folder: Path, options: Options) -> Translator:
    model = StoredModel.load(folder)
    ctranslate.convert(model, options.scratch, options.int8)
    return search.translator(options.scratch, model.vocabularies, options)
