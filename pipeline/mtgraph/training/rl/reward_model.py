"""The learned reward model is a linear head on the features of a frozen multilingual encoder."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import safetensors.torch
import torch
import torch.nn.functional as F
import transformers
from torch import Tensor

from mtgraph import versioned
from mtgraph.corpus.segments import Pair, batched
from mtgraph.errors import DataError
from mtgraph.tools.weights import load_whole

FORMAT = 1
_HEAD = "head.safetensors"
_BATCH = 32
_LONGEST = 256  # tokens
SCALARS = 7  # the first features; the first of all is the cosine of the two sentence embeddings
_DEPTH = 2 / 3  # of the layer whose tokens are compared: the last ones blur how a thing is said


class Encoder:
    def __init__(self, folder: Path, device: str) -> None:
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            model = load_whole(transformers.AutoModel, folder)
        except (OSError, ValueError) as error:
            raise DataError(f"transformers cannot load the encoder: {error}") from None
        self._model = model.to(device).eval()

    @torch.no_grad()
    def features(self, pairs: Sequence[Pair]) -> Tensor:
        """Return a row of features for each pair of source and translation."""
        texts = {text for pair in pairs for text in pair}
        states = self._states(sorted(texts, key=lambda text: (len(text), text)))
        return torch.stack([_features(states[src], states[trg]) for src, trg in pairs])

    def _states(self, texts: list[str]) -> dict[str, Tensor]:
        states = {}
        for batch in batched(texts, _BATCH):
            given = self._tokenizer(
                batch, padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt"
            )
            given = given.to(self._model.device)
            layers = self._model(**given, output_hidden_states=True).hidden_states
            hidden = torch.stack([layers[round(_DEPTH * (len(layers) - 1))], layers[-1]], dim=2)
            for text, own, mask in zip(batch, hidden, given["attention_mask"], strict=True):
                states[text] = own[mask.bool()].float().cpu()
        return states


def _features(source: Tensor, translation: Tensor) -> Tensor:
    """Compute features from hidden states (tokens, 2, width) of an inner layer and the last."""
    ours, our_gist = F.normalize(source.mean(dim=0))
    theirs, their_gist = F.normalize(translation.mean(dim=0))
    similarities = F.normalize(source[:, 0]) @ F.normalize(translation[:, 0]).T
    # How well each token is matched on the other side: what is left out, and what is made up.
    covered, founded = similarities.amax(dim=1), similarities.amax(dim=0)
    stretch = torch.tensor(len(translation) / len(source)).log()
    scalars = [our_gist @ their_gist, covered.mean(), covered.min(), founded.mean(), founded.min()]
    return torch.cat([torch.stack([*scalars, stretch, stretch**2]), theirs, (ours - theirs).abs()])


@dataclass(frozen=True)
class RewardModel:
    encoder: Encoder
    weights: Tensor
    centre: Tensor  # the features of an average translation, which scores 0

    def score(self, pairs: Sequence[Pair]) -> Tensor:
        return (self.encoder.features(pairs) - self.centre) @ self.weights

    def save(self, encoder: Path, folder: Path) -> None:
        shutil.copytree(encoder, folder / "encoder")
        head = {"weights": self.weights, "centre": self.centre}
        safetensors.torch.save_file(head, folder / _HEAD, {"format": str(FORMAT)})

    @classmethod
    def load(cls, folder: Path, device: str) -> Self:
        path = folder / _HEAD
        with safetensors.safe_open(path, "pt") as file:
            versioned.check(int(file.metadata()["format"]), FORMAT, path)
        return cls(Encoder(folder / "encoder", device), **safetensors.torch.load_file(path))
