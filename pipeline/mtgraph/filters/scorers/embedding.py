"""The cosine between the two sides' embeddings, from a multilingual sentence encoder."""

from collections.abc import Iterable, Iterator

import polars as pl
import torch
from sentence_transformers import SentenceTransformer
from transformers import PreTrainedModel

from mtgraph.corpus.frames import SIDES
from mtgraph.errors import MtgraphError
from mtgraph.filters.scorers.base import ScorerContext
from mtgraph.tools import weights


def score(context: ScorerContext, frames: Iterable[pl.DataFrame]) -> Iterator[list[float]]:
    if context.gpus and not torch.cuda.is_available():
        raise MtgraphError(f"this task was given a GPU, but torch {torch.__version__} can use none")
    device = "cuda" if context.gpus else "cpu"
    encoder = SentenceTransformer(str(context.folder), device=device, local_files_only=True)
    # The library fills missing weights in at random. AutoModel would miss a T5 encoder's decoder.
    network = next((part for part in encoder.modules() if isinstance(part, PreTrainedModel)), None)
    if network and (context.folder / "config.json").exists():
        weights.load_whole(type(network), context.folder)
    for pairs in frames:
        src, trg = (
            encoder.encode(pairs[side].to_list(), normalize_embeddings=True) for side in SIDES
        )
        yield (src * trg).sum(axis=1).clip(0, 1).tolist()
