"""Decodes a native model that has no SSRU, with CTranslate2."""

from pathlib import Path

from mtgraph.inference.decoders import ctranslate2_search
from mtgraph.inference.decoders.base import Options
from mtgraph.inference.translator import Translator
from mtgraph.models.formats import ctranslate2_from_native
from mtgraph.models.formats.native_folder import StoredModel


def create(folder: Path, options: Options) -> Translator:
    return translator(StoredModel.load(folder), options)


def translator(model: StoredModel, options: Options) -> Translator:
    int8 = options.int8 or model.quantization is not None
    ctranslate2_from_native.convert(model, options.scratch, int8)
    return ctranslate2_search.translator(
        options.scratch, model.vocabularies, model.described, options
    )
