"""A model of mtgraph's or of Marian's: from a folder, an archive or a URL."""

import dataclasses
import shutil
from collections.abc import Callable
from pathlib import Path

from mtgraph import digest
from mtgraph.config import model_files
from mtgraph.errors import DataError
from mtgraph.models.formats import description, marian_format
from mtgraph.models.formats.native_folder import WEIGHTS, StoredModel
from mtgraph.models.sources.base import Request
from mtgraph.models.tokenizers import vocabulary
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.tools.download import NotFoundError, download

Find = Callable[[str], Path | None]  # a file of the model's, by its name


def fetch(request: Request) -> dict[str, str]:
    settings, address = request.settings, request.settings.address or ""
    folder = request.folder(description.FILE_NAME, *model_files.MARIAN_WEIGHTS)
    base, npz = address.rsplit("/", 1) if address.endswith(".npz") else (address.rstrip("/"), "")

    def find(name: str) -> Path | None:
        if folder:
            return folder / name if (folder / name).is_file() else None
        pin = settings.sha256 if name.endswith((".npz", WEIGHTS)) else None
        try:
            return download(f"{base}/{name}", request.downloads, request.events, pin)
        except NotFoundError:
            return None

    (gathered := request.scratch / "gathered").mkdir()
    if not npz and (described := find(description.FILE_NAME)):
        weights = _first(find, [WEIGHTS])
        shutil.copyfile(described, gathered / description.FILE_NAME)
        (gathered / WEIGHTS).symlink_to(weights.absolute())
        if description.read(gathered).architecture:
            _gather_vocabularies(request, find, gathered)
        model = StoredModel.load(gathered)
        request.check_languages(model.src, model.trg)
    else:
        weights = _first(find, [npz] if npz else model_files.MARIAN_WEIGHTS)
        shape, tensors = marian_format.read(weights)
        model = StoredModel("", "", shape, tensors, _gather_vocabularies(request, find, gathered))
    _check_fit(model)
    dataclasses.replace(model, src=settings.src, trg=settings.trg).save(request.output)
    return {"weights-sha256": digest.of_file(weights)}


def _first(find: Find, names: list[str]) -> Path:
    if not (found := next(filter(None, map(find, names)), None)):
        raise DataError(f"the model holds none of {', '.join(names)}")
    return found


def _gather_vocabularies(request: Request, find: Find, folder: Path) -> Vocabularies:
    settings = request.settings
    paths = [download(url, request.downloads, request.events) for url in settings.vocabulary]
    for names in () if paths else model_files.marian_vocabularies(settings.src, settings.trg):
        if src := find(names[0]):
            paths = [src, _first(find, [names[1]]) if names[0] != names[1] else src]
            break
    if not paths:
        raise DataError("the model has no vocab.spm beside it; give its URL as teacher.vocabulary")
    src_bytes, trg_bytes = paths[0].read_bytes(), paths[-1].read_bytes()
    files = {vocabulary.FILE_NAME: src_bytes}
    if src_bytes != trg_bytes:
        files = dict(zip(vocabulary.SPLIT_FILE_NAMES, (src_bytes, trg_bytes), strict=True))
    for name, content in files.items():
        (folder / name).write_bytes(content)
    try:
        return Vocabularies.load(folder)
    except RuntimeError:
        raise DataError("the model's vocabulary is no SentencePiece model") from None


def _check_fit(model: StoredModel) -> None:
    shape, pieces = model.architecture, model.vocabularies
    rows = [shape.source_vocabulary or shape.vocabulary, shape.vocabulary]
    if rows != (sizes := [len(pieces.src), len(pieces.trg)]):
        raise DataError(f"the model has {rows} embeddings, but its vocabularies {sizes} pieces")
    if pieces.trg.pieces_of([vocabulary.EOS, vocabulary.UNK]) != ["</s>", "<unk>"]:
        raise DataError("the vocabulary is not in Marian's convention: </s> 0, and <unk> 1")
