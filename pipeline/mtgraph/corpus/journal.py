"""A file of finished blocks of lines, from which work goes on after a kill."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path


class Journal:
    """Opening it removes the block that was being written, and any that is not full."""

    def __init__(self, path: Path, block_lines: int) -> None:
        self._path, self.blocks = path, 0
        path.touch()
        with path.open("r+b") as file:
            offset = end_of_block = 0
            for number, line in enumerate(file, 1):
                offset += len(line)
                if number % block_lines == 0 and line.endswith(b"\n"):
                    self.blocks, end_of_block = self.blocks + 1, offset
            file.truncate(end_of_block)

    def append(self, block: Sequence[str]) -> None:
        with self._path.open("ab") as file:
            file.write("".join(f"{line}\n" for line in block).encode())
            file.flush()
            os.fsync(file.fileno())

    def __iter__(self) -> Iterator[str]:
        with self._path.open("rb") as file:
            yield from (line[:-1].decode() for line in file)
