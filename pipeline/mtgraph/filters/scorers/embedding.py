"""The cosine between the two sides' embeddings, from a multilingual sentence encoder."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from mtgraph.config.settings.bicleaner_model import Remote
from mtgraph.corpus.frames import SIDES
from mtgraph.errors import DataError, MtgraphError
from mtgraph.filters.scorers import hub_model
from mtgraph.filters.scorers.base import ScorerContext
from mtgraph.tools import hub


def fetch(context: ScorerContext, model: Path | Remote) -> dict[str, str]:
    record = hub_model.take(model, context.folder, hub.OTHER_FRAMEWORKS)
    if not any(context.folder.rglob("*.safetensors")):
        raise DataError("the encoder has no safetensors weights, and mtgraph opens no pickles")
    return record


def score(context: ScorerContext, frames: Iterable[pl.DataFrame]) -> Iterator[list[float]]:
    # Not at the top: fetching runs where there is no torch.
    import torch
    from sentence_transformers import SentenceTransformer

    if context.gpus and not torch.cuda.is_available():
        raise MtgraphError(f"this task was given a GPU, but torch {torch.__version__} can use none")
    device = "cuda" if context.gpus else "cpu"
    encoder = SentenceTransformer(str(context.folder), device=device, local_files_only=True)
    for pairs in frames:
        src, trg = (
            encoder.encode(pairs[side].to_list(), normalize_embeddings=True) for side in SIDES
        )
        yield (src * trg).sum(axis=1).clip(0, 1).tolist()
