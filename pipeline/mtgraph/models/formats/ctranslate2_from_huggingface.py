import shutil
from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter

from mtgraph.models.formats import huggingface_folder
from mtgraph.models.formats.quantization import quantize


class _Converter(TransformersConverter):  # type: ignore[misc]
    def __init__(self, model: Path, int8: bool) -> None:
        super().__init__(str(model))
        self._int8 = int8

    def _load(self) -> Any:
        spec = super()._load()
        if self._int8:
            quantize(spec)
        return spec

    def load_model(self, model_class: Any, folder: str, **options: Any) -> Any:
        return huggingface_folder.model(Path(folder), options["config"])

    def load_tokenizer(self, tokenizer_class: Any, folder: str, **options: Any) -> Any:
        tokenizer = huggingface_folder.tokenizer(Path(folder))
        ids = huggingface_folder.ids_of_pieces(tokenizer)
        tokenizer.get_vocab = lambda: ids
        return tokenizer


def convert(model: Path, folder: Path, int8: bool = False) -> None:
    """Write the model in CTranslate2's format, and copy its tokenizer's files beside it."""
    _Converter(model, int8).convert(str(folder), force=True)
    for path in model.iterdir():
        if path.is_file() and not (
            huggingface_folder.is_weights(path.name) or (folder / path.name).exists()
        ):
            shutil.copyfile(path, folder / path.name)
