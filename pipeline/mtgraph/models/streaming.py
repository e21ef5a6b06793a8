"""Translates a stream line for line, answering as soon as whole lines have arrived."""

import tempfile
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path

from mtgraph.errors import DataError
from mtgraph.filters.normalize import normalize_lines
from mtgraph.models.decoders import ctranslate2
from mtgraph.models.decoders.base import Options
from mtgraph.models.folder import StoredModel
from mtgraph.models.translator import Translator

_CHUNK_BYTES = 1 << 18


def translate_stream(
    model: StoredModel, source: BufferedIOBase, beam_size: int, threads: int
) -> Iterator[list[str]]:
    """Everything before a line that is not UTF-8 is translated, and then that is an error."""
    with tempfile.TemporaryDirectory() as scratch:
        search = ctranslate2.create(model, Options(beam_size, threads, Path(scratch)))
    translator = Translator(model.vocabularies, search)
    count = 0
    for block in _whole_lines(source):
        lines = []
        for raw in block:
            try:
                lines.append(raw.decode())
            except UnicodeDecodeError:
                break
        yield translator.translate(normalize_lines(lines))
        count += len(lines)
        if len(lines) < len(block):
            raise DataError(f"stdin:{count + 1}: not UTF-8; convert the input, as with iconv")


def _whole_lines(source: BufferedIOBase) -> Iterator[list[bytes]]:
    pending = b""
    while chunk := source.read1(_CHUNK_BYTES):
        *lines, pending = (pending + chunk).split(b"\n")
        if lines:
            yield lines
    if pending:
        yield [pending]
