"""Writes a quantised model as the folder that Firefox's engine loads, and reads such weights."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import yaml
from numpy.typing import NDArray

from mtgraph.errors import DataError, UsageError
from mtgraph.models.architecture import Architecture, Weights
from mtgraph.models.formats import marian_binary, marian_format
from mtgraph.models.formats.int8_weights import Int8Matrix, Quantization
from mtgraph.models.formats.marian_binary import Item
from mtgraph.models.formats.native_folder import StoredModel

_ALPHA = "_QuantMultA"  # after a matrix's name
_SIZE_MULTIPLE = 64  # of the width and the feed-forward size, for the engine's matrix products
_ROW_MULTIPLE = 8  # of the embeddings
_NEVER = -1e4  # the output bias of a row that only pads
# Mozilla's names, by encoder layers, decoder layers, width and feed-forward size.
_ARCHITECTURES = {
    (6, 2, 256, 1536): "tiny",
    (6, 2, 512, 2048): "base",
    (6, 4, 384, 1536): "base-memory",
}


def write(model: StoredModel, folder: Path) -> dict[str, list[Path]]:
    """Write the folder, and return its files by role: `model`, `vocabularies` and `shortlist`."""
    if not (quantization := model.quantization):
        raise UsageError(
            "only a quantised model has a Bergamot form; add a `student` section to the config, "
            "and export the model that its `quantize` task makes"
        )
    _check_shape(model.architecture)
    pair, pieces, shortlist = model.src + model.trg, model.vocabularies, quantization.shortlist
    options = marian_format.options_of(_with_padded_rows(model.architecture))
    items = _items(model, quantization)
    binary = marian_binary.encode(items | marian_format.configuration_item(options))
    (weights := folder / f"model.{pair}.intgemm.alphas.bin").write_bytes(binary)
    shortlist.save(lexicon := folder / f"lex.{shortlist.first}.{shortlist.best}.{pair}.s2t.bin")
    sides = {"src": pieces.src, "trg": pieces.trg} if pieces.are_split else {"": pieces.src}
    vocabularies = {folder / f"{side}vocab.{pair}.spm": own for side, own in sides.items()}
    for path, vocabulary in vocabularies.items():
        path.write_bytes(vocabulary.serialized)

    shape = model.architecture
    sizes = shape.encoder_layers, shape.decoder_layers, shape.width, shape.feed_forward
    metadata = {
        "architecture": _ARCHITECTURES.get(sizes, "custom"),
        "byteSize": len(binary),
        "hash": hashlib.sha256(binary).hexdigest(),
        "modelConfig": options,
        "modelStatistics": _statistics(items),
        "sourceLanguage": model.src,
        "targetLanguage": model.trg,
    }
    (folder / "metadata.json").write_text(json.dumps(metadata, indent=2, sort_keys=True) + "\n")
    return {"model": [weights], "vocabularies": list(vocabularies), "shortlist": [lexicon]}


def read(data: bytes) -> tuple[Architecture, Weights]:
    """Return the architecture and the dequantised weights in the bytes of a `model.*.bin`."""
    arrays: dict[str, NDArray[Any]] = {}
    for name, item in marian_binary.decode(data).items():
        if not isinstance(item, Int8Matrix):
            arrays[name] = item
        elif name.endswith("Wemb"):
            arrays[name] = item.dequantized()
        else:
            arrays[name] = item.dequantized().reshape(item.values.shape[::-1]).T
    try:
        return marian_format.from_arrays(arrays)
    except (KeyError, ValueError, TypeError, yaml.YAMLError) as error:
        raise DataError(f"the .bin is not a whole Bergamot model: {error}") from None


def padded_rows(pieces: int) -> int:
    """Return the number of embeddings that the engine needs for a vocabulary of this size."""
    return pieces + -pieces % _ROW_MULTIPLE


def _check_shape(shape: Architecture) -> None:
    for key, size in {"width": shape.width, "feed-forward": shape.feed_forward}.items():
        if size % _SIZE_MULTIPLE:
            raise UsageError(
                f"Firefox's engine needs a {key} that is a multiple of {_SIZE_MULTIPLE}, and this "
                f"model's is {size}; change student.{key}"
            )


def _with_padded_rows(shape: Architecture) -> Architecture:
    target, source = shape.vocabulary, shape.source_vocabulary
    return msgspec.structs.replace(
        shape,
        vocabulary=padded_rows(target),
        source_vocabulary=source and padded_rows(source),
    )


def _padded(array: NDArray[Any], value: float = 0) -> NDArray[Any]:
    rows = np.full((-len(array) % _ROW_MULTIPLE, *array.shape[1:]), value, array.dtype)
    return np.concatenate([array, rows])


def _items(model: StoredModel, quantization: Quantization) -> dict[str, Item]:
    items: dict[str, Item] = {}
    embeddings = marian_format.embedding_names(model.architecture)
    for ours, theirs in [*embeddings.items(), *marian_format.layer_names(model.architecture)]:
        if ours not in quantization.matrices:
            vector = model.weights[ours]
            items[theirs] = (_padded(vector, _NEVER) if ours == "output_bias" else vector)[None]
            continue
        values, scale = quantization.matrices[ours]
        # The engine wants a layer's values as (outputs, inputs), but under the reverse shape.
        laid_out = _padded(values) if ours in embeddings else values.reshape(values.shape[::-1])
        items[theirs] = Int8Matrix(laid_out, scale)
        if ours in quantization.alphas:
            items[theirs + _ALPHA] = np.full((1, 1), quantization.alphas[ours], np.float32)
    # Some builds of the engine know a shortlisted output layer by this name.
    return items | {"none" + _ALPHA: items[embeddings["embedding.weight"] + _ALPHA]}


def _statistics(items: dict[str, Item]) -> dict[str, int]:
    """Count as Mozilla does: by the start of each name, and with the alphas."""
    counts: Counter[str] = Counter(embeddings_bytes=0)
    for name, item in items.items():
        array = item.values if isinstance(item, Int8Matrix) else item
        counts["parameters"] += array.size
        if (stack := name.partition("_")[0]) in ("encoder", "decoder"):
            counts[f"{stack}_parameters"] += array.size
            counts[f"{stack}_bytes"] += array.nbytes
        elif name == "Wemb":
            counts["embeddings_bytes"] += array.nbytes
    return dict(counts)
