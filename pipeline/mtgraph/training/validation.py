from dataclasses import dataclass, field

from mtgraph.config.settings.train import Criterion
from mtgraph.inference.generation import generate
from mtgraph.metrics.sacre import score_corpus
from mtgraph.models.networks.base import Network
from mtgraph.models.padding import Padded
from mtgraph.models.tokenizers.base import Tokenizer
from mtgraph.training import ranks
from mtgraph.training.data.loader import Batch


@dataclass
class _Tally:
    loss: float = 0.0
    tokens: int = 0
    hypotheses: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)


class Validation:
    """Sums scores over batches and ranks. It translates, greedily, only for chrF or BLEU."""

    def __init__(self, criterion: Criterion, tokenizer: Tokenizer, language: str) -> None:
        self._translates = criterion != "cross-entropy"
        self._tokenizer = tokenizer
        self._language = language
        self._tally = _Tally()

    def add(self, network: Network, batch: Batch, loss: float) -> None:
        tally, decode = self._tally, self._tokenizer.decode
        tally.loss += loss
        tally.tokens += batch.target.tokens
        if self._translates:
            tally.hypotheses += map(decode, generate(network, _unpadded(batch.source)))
            tally.references += map(decode, _unpadded(batch.target))

    def finish(self) -> dict[str, float]:
        tallies, self._tally = ranks.gathered(self._tally), _Tally()
        scores = {"cross-entropy": sum(t.loss for t in tallies) / sum(t.tokens for t in tallies)}
        if self._translates:
            hypotheses = [line for tally in tallies for line in tally.hypotheses]
            references = [line for tally in tallies for line in tally.references]
            found = score_corpus(hypotheses, references, self._language)
            scores |= {"chrf": found["chrf"], "bleu": found["bleu"]}
        return scores


def _unpadded(padded: Padded) -> list[list[int]]:
    lengths = padded.mask.sum(dim=1).tolist()
    return [row[:length] for row, length in zip(padded.ids.tolist(), lengths, strict=True)]
