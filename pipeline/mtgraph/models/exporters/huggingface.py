import shutil
from pathlib import Path

from mtgraph.errors import UsageError
from mtgraph.models.formats import ctranslate2_from_huggingface


def export(model: Path, form: str, folder: Path, int8: bool) -> None:
    if form == "marian":
        raise UsageError("a model that began as a Hugging Face model has no Marian form")
    if form == "bergamot":
        raise UsageError(
            "a model that began as a Hugging Face model has no Bergamot form; add a `student` "
            "section to the config, to distil it into one that has"
        )
    if form == "huggingface":
        shutil.copytree(model, folder, dirs_exist_ok=True)
    else:
        ctranslate2_from_huggingface.convert(model, folder, int8)
