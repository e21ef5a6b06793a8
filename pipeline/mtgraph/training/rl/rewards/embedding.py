"""The cosine between the source's and the translation's embeddings. It needs no reference.

A copy of the source scores best of all, so this wants the `language` penalty beside it.
"""

from collections.abc import Sequence

from sentence_transformers import SentenceTransformer

from mtgraph.training.rl.rewards.base import Attempt, Reward, Supplies


def create(supplies: Supplies) -> Reward:
    folder = str(supplies.inputs / "embedding")
    encoder = SentenceTransformer(folder, device=supplies.device, local_files_only=True)

    def similarity(attempts: Sequence[Attempt]) -> list[float]:
        texts = list(dict.fromkeys(text for a in attempts for text in (a.source, a.translation)))
        vectors = dict(zip(texts, encoder.encode(texts, normalize_embeddings=True), strict=True))
        return [float(vectors[a.source] @ vectors[a.translation]) for a in attempts]

    return similarity
