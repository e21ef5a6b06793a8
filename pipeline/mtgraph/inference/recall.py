"""Translates those masked sentences that a model's own memory has, exactly or nearly."""

import functools
from typing import TYPE_CHECKING

from mtgraph.inference.near_matches import NearMatches
from mtgraph.inference.translator import LONGEST_SOURCE
from mtgraph.models.formats.native_folder import StoredModel

if TYPE_CHECKING:
    from mtgraph.models.networks.base import Network


class Recall:
    def __init__(self, model: StoredModel, beam_size: int) -> None:
        self._model, self._beam_size = model, beam_size
        self._near = NearMatches(list(model.memory))

    def __call__(self, texts: list[str]) -> dict[str, str]:
        """Return the translations of the texts that have a match."""
        memory = self._model.memory
        exact = {text: memory[text.strip()] for text in texts if text.strip() in memory}
        others = [text for text in texts if text not in exact]
        found = zip(others, self._near.find([text.strip() for text in others]), strict=True)
        matches = {text: match for text, match in found if match}
        return exact | self._following(matches) if matches else exact

    def _following(self, matches: dict[str, str]) -> dict[str, str]:
        # Only now, since torch takes seconds to import.
        from mtgraph.inference import guided_search
        from mtgraph.models import device

        pieces, memory = self._model.vocabularies, self._model.memory
        ids = zip(
            pieces.src.encode([text.strip() for text in matches]),
            pieces.src.encode(list(matches.values())),
            pieces.trg.encode([memory[match] for match in matches.values()]),
            strict=True,
        )
        short = {
            text: guided_search.Guidance(*own)
            for text, own in zip(matches, ids, strict=True)
            if max(map(len, own)) <= LONGEST_SOURCE
        }
        with device.borrowed():
            device.claim(threads=1, gpus=0)  # so that the output does not depend on the cores
            found = guided_search.search(self._network, list(short.values()), self._beam_size)
        return dict(zip(short, map(pieces.trg.decode, found), strict=True))

    @functools.cached_property
    def _network(self) -> "Network":
        from mtgraph.models.networks.native import trainable

        return trainable(self._model).network.eval()
