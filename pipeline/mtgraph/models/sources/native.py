"""A model of mtgraph's, of Marian's or of Bergamot's: from a folder, an archive or a URL."""

import dataclasses
import shutil
from collections.abc import Callable
from pathlib import Path

import msgspec

from mtgraph import digest
from mtgraph.config import model_files
from mtgraph.corpus.compression import read_chunks
from mtgraph.errors import DataError
from mtgraph.models.formats import (
    bergamot_format,
    description,
    marian_format,
    memory_file,
    shortlist,
)
from mtgraph.models.formats.native_folder import WEIGHTS, StoredModel
from mtgraph.models.sources.base import Request
from mtgraph.models.tokenizers import vocabulary
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.tools.download import NotFoundError, download

Find = Callable[[str], Path | None]  # a file of the model's, by its name


def fetch(request: Request) -> dict[str, str]:
    settings, address = request.settings, request.settings.address or ""
    marks = description.FILE_NAME, *model_files.MARIAN_WEIGHTS, model_files.BERGAMOT_WEIGHTS
    folder = request.folder(*marks)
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
            _gather_vocabularies(_vocabularies(request, find), gathered)
        if description.read(gathered).quantized:
            shutil.copyfile(_first(find, [shortlist.FILE_NAME]), gathered / shortlist.FILE_NAME)
        if description.read(gathered).has_memory:
            shutil.copyfile(_first(find, [memory_file.FILE_NAME]), gathered / memory_file.FILE_NAME)
        model = StoredModel.load(gathered)
        request.check_languages(model.src, model.trg)
    elif files := _bergamot_files(request, folder, find):
        weights, pieces = files[0], _gather_vocabularies(files[1:], gathered)
        shape, tensors = bergamot_format.read(b"".join(read_chunks(weights)))
        model = _without_padding(StoredModel("", "", shape, tensors, pieces))
    else:
        weights = _first(find, [npz] if npz else model_files.MARIAN_WEIGHTS)
        shape, tensors = marian_format.read(weights)
        pieces = _gather_vocabularies(_vocabularies(request, find), gathered)
        model = _without_padding(StoredModel("", "", shape, tensors, pieces))
    _check_fit(model)
    dataclasses.replace(model, src=settings.src, trg=settings.trg).save(request.output)
    return {"weights-sha256": digest.of_file(weights)}


def _first(find: Find, names: list[str]) -> Path:
    if not (found := next(filter(None, map(find, names)), None)):
        raise DataError(f"the model holds none of {', '.join(names)}")
    return found


def _bergamot_files(request: Request, folder: Path | None, find: Find) -> list[Path]:
    """Return the weights and the vocabularies, if the model is in Bergamot's form alone."""
    if not folder or any(map(find, model_files.MARIAN_WEIGHTS)):
        return []
    if files := model_files.bergamot_files(folder):
        pair = files[0].name.split(".")[1]
        if len(pair) == 4:  # Longer codes cannot be told apart.
            request.check_languages(pair[:2], pair[2:])
        return files
    raise DataError("the Bergamot model has no vocab.*.spm beside it")


def _vocabularies(request: Request, find: Find) -> list[Path]:
    settings = request.settings
    paths = [download(url, request.downloads, request.events) for url in settings.vocabulary]
    for names in () if paths else model_files.marian_vocabularies(settings.src, settings.trg):
        if src := find(names[0]):
            paths = [src, _first(find, [names[1]]) if names[0] != names[1] else src]
            break
    if not paths:
        raise DataError("the model has no vocab.spm beside it; give its URL as teacher.vocabulary")
    return paths


def _gather_vocabularies(paths: list[Path], folder: Path) -> Vocabularies:
    src_bytes, trg_bytes = (b"".join(read_chunks(path)) for path in (paths[0], paths[-1]))
    files = {vocabulary.FILE_NAME: src_bytes}
    if src_bytes != trg_bytes:
        files = dict(zip(vocabulary.SPLIT_FILE_NAMES, (src_bytes, trg_bytes), strict=True))
    for name, content in files.items():
        (folder / name).write_bytes(content)
    try:
        return Vocabularies.load(folder)
    except RuntimeError:
        raise DataError("the model's vocabulary is no SentencePiece model") from None


def _without_padding(model: StoredModel) -> StoredModel:
    """Drop the rows that only fill the embeddings up to a multiple of 8, as Bergamot needs."""
    shape, weights = model.architecture, dict(model.weights)
    source, target = len(model.vocabularies.src), len(model.vocabularies.trg)
    if shape.vocabulary == bergamot_format.padded_rows(target):
        weights |= {name: weights[name][:target] for name in ("embedding.weight", "output_bias")}
        shape = msgspec.structs.replace(shape, vocabulary=target)
    if shape.source_vocabulary == bergamot_format.padded_rows(source):
        weights["source_embedding.weight"] = weights["source_embedding.weight"][:source]
        shape = msgspec.structs.replace(shape, source_vocabulary=source)
    return dataclasses.replace(model, architecture=shape, weights=weights)


def _check_fit(model: StoredModel) -> None:
    shape, pieces = model.architecture, model.vocabularies
    rows = [shape.source_vocabulary or shape.vocabulary, shape.vocabulary]
    if rows != (sizes := [len(pieces.src), len(pieces.trg)]):
        raise DataError(f"the model has {rows} embeddings, but its vocabularies {sizes} pieces")
    if pieces.trg.pieces_of([vocabulary.EOS, vocabulary.UNK]) != ["</s>", "<unk>"]:
        raise DataError("the vocabulary is not in Marian's convention: </s> 0, and <unk> 1")
