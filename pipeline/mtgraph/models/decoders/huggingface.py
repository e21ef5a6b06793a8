"""A Hugging Face model, by CTranslate2."""

from pathlib import Path

from mtgraph.models.decoders import search
from mtgraph.models.decoders.base import Options
from mtgraph.models.huggingface import conversion
from mtgraph.models.huggingface.tokenizers import HubTokenizers
from mtgraph.models.translator import Translator


def create(folder: Path, options: Options) -> Translator:
    tokenizers, converted = HubTokenizers.load(folder), options.scratch / "model"
    conversion.convert(folder, converted, options.int8)
    return search.translator(converted, tokenizers, options, tokenizers.prompting.target_token)
