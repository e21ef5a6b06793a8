"""A COMET model in its toolchain's process, the only place where its pickle is opened."""

from collections.abc import Sequence
from pathlib import Path

from mtgraph import digest
from mtgraph.errors import DataError
from mtgraph.tools import weights
from mtgraph.tools.tool import Call

_CHECKPOINT = "checkpoints/model.ckpt"


class Comet:
    def __init__(self, call: Call, folder: Path, device: str) -> None:
        if not (folder / _CHECKPOINT).is_file():
            raise DataError(f"not a COMET model: it has no {_CHECKPOINT}")
        self._call = call
        self._checkpoint = folder / _CHECKPOINT
        self._model = {"checkpoint": self._checkpoint, "device": device}
        weights.refuse_missing(call("missing_weights", **self._model))
        self.needs_references: bool = call("needs_references", **self._model)

    @property
    def signature(self) -> str:
        checksum = digest.of_file(self._checkpoint)[:12]
        return f"model:{checksum}|refs:{int(self.needs_references)}"

    def score(self, triples: Sequence[tuple[str, str, str | None]]) -> list[float]:
        """Scores triples of a source, its translation and its reference."""
        keys = ("src", "mt", "ref")[: 2 + self.needs_references]
        samples = [{k: text or "" for k, text in zip(keys, t, strict=False)} for t in triples]
        return list(self._call("score", **self._model, samples=samples))
