"""Rewards the cosine between the embeddings of source and translation. It needs no reference.

A copy of the source scores best of all, so this wants the `language` penalty beside it.
"""

from collections.abc import Sequence

import transformers
from sentence_transformers import SentenceTransformer

from mtgraph.tools.weights import load_whole
from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext


def create(context: RewardContext) -> Reward:
    folder = context.inputs / "embedding"
    load_whole(transformers.AutoModel, folder)  # SentenceTransformer would fill a gap at random
    encoder = SentenceTransformer(str(folder), device=context.device, local_files_only=True)

    def similarity(hypotheses: Sequence[Hypothesis]) -> list[float]:
        texts = list(dict.fromkeys(text for h in hypotheses for text in (h.source, h.translation)))
        vectors = dict(zip(texts, encoder.encode(texts, normalize_embeddings=True), strict=True))
        return [float(vectors[h.source] @ vectors[h.translation]) for h in hypotheses]

    return similarity
