"""A Hugging Face model, by CTranslate2."""

from pathlib import Path

from mtgraph.inference.decoders import search
from mtgraph.inference.decoders.base import Options
from mtgraph.inference.translator import Translator
from mtgraph.models.formats import conversion
from mtgraph.models.tokenizers.huggingface import load as load_tokenizers


def create(folder: Path, options: Options) -> Translator:
    tokenizers, converted = load_tokenizers(folder), options.scratch / "model"
    conversion.convert(folder, converted, options.int8)
    return search.translator(converted, tokenizers, options, tokenizers.prompting.target_token)
