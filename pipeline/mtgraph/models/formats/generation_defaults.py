"""Writes the `generation_config.json` with which `generate` searches as `translate` does."""

from collections.abc import Mapping
from pathlib import Path

from mtgraph.models.formats import json_file

BEAM_SIZE = 4
LONGEST = 512  # tokens; OPUS-MT has no more positions


def write(folder: Path, tokens: Mapping[str, int], unknown: int) -> None:
    """`tokens` has the ids of the special tokens, under transformers' names."""
    # Some models were never trained to avoid their padding token.
    never = sorted({unknown, tokens["pad_token_id"]} - {tokens["eos_token_id"]})
    search = {"max_length": LONGEST, "num_beams": BEAM_SIZE, "suppress_tokens": never}
    json_file.write(folder / "generation_config.json", {**search, **tokens})
