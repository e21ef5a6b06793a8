from pathlib import Path

from mtgraph.inference.decoders import ctranslate2_search
from mtgraph.inference.decoders.base import Options
from mtgraph.inference.translator import Translator
from mtgraph.models.formats import ctranslate2_from_huggingface, description
from mtgraph.models.tokenizers.huggingface import load as load_tokenizers


def create(folder: Path, options: Options) -> Translator:
    tokenizers, converted = load_tokenizers(folder), options.scratch / "model"
    ctranslate2_from_huggingface.convert(folder, converted, options.int8)
    return ctranslate2_search.translator(converted, tokenizers, description.read(folder), options)
