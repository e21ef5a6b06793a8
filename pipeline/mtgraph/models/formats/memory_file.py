"""Reads and writes a model's memory: a line of JSON for each source and its translation."""

import msgspec
import zstandard

FILE_NAME = "memory.jsonl.zst"


def packed(memory: dict[str, str]) -> bytes:
    return zstandard.compress(msgspec.json.Encoder().encode_lines(memory.items()))


def unpacked(data: bytes) -> dict[str, str]:
    """Raise `ValueError` if the file is damaged."""
    try:
        return dict(msgspec.json.Decoder(tuple[str, str]).decode_lines(zstandard.decompress(data)))
    except (zstandard.ZstdError, msgspec.DecodeError) as error:
        raise ValueError(f"{FILE_NAME}: {error}") from None
