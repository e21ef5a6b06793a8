"""Reads and writes the `model/` folder of a model that a server runs. It holds no weights."""

from pathlib import Path

import msgspec

from mtgraph import versioned
from mtgraph.config.settings.base import Record
from mtgraph.config.settings.fetch_model import CHAT_FILE, Chat
from mtgraph.errors import DataError
from mtgraph.models.formats import description

_FORMAT = 1


class _Stored(Record, frozen=True):
    format: int
    chat: Chat


def write(folder: Path, src: str, trg: str, chat: Chat) -> None:
    folder.mkdir()
    description.Description(src, trg, description.FORMAT, "endpoint").write(folder)
    text = msgspec.json.encode(_Stored(_FORMAT, chat), order="deterministic")
    (folder / CHAT_FILE).write_bytes(msgspec.json.format(text) + b"\n")


def read(folder: Path) -> Chat:
    try:
        return versioned.decode((folder / CHAT_FILE).read_bytes(), _Stored, _FORMAT, folder).chat
    except (OSError, msgspec.DecodeError) as error:
        raise DataError(f"{folder}: the model is damaged: {error}") from None
