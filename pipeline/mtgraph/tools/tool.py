"""Runs a toolchain as a process in its own environment, so that its crash is only an error."""

import contextlib
import json
import os
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from mtgraph.errors import MtgraphError
from mtgraph.tools.environment import python_of

_HOST = Path(__file__).with_name("host.py")


class Call(Protocol):
    def __call__(self, function: str, /, **arguments: object) -> Any: ...


@dataclass(frozen=True)
class Tool:
    """`folder` holds `driver.py`, and in `built/` the toolchain and those that it needs."""

    folder: Path

    @contextlib.contextmanager
    def session(self) -> Iterator[Call]:
        """Starts one process for many calls, so that a model is loaded once."""
        with self._process() as process:

            def call(function: str, /, **arguments: object) -> Any:
                assert process.stdout
                _send(process, function, arguments)
                if not (answer := process.stdout.readline()):
                    raise self._failure(process.wait())
                return json.loads(answer)

            yield call

    def run(self, function: str, on_line: Callable[[str], None], /, **arguments: object) -> None:
        """Calls one function that logs as it goes, and that may end the process itself."""
        with self._process(stderr=subprocess.STDOUT) as process:
            assert process.stdin
            assert process.stdout
            _send(process, function, arguments)
            with contextlib.suppress(BrokenPipeError):
                process.stdin.close()
            for line in process.stdout:
                on_line(line.decode(errors="replace").rstrip())
            if status := process.wait():
                raise self._failure(status)

    @contextlib.contextmanager
    def _process(self, stderr: int | None = None) -> Iterator[subprocess.Popen[bytes]]:
        built = [folder.resolve() for folder in sorted(self.folder.glob("built/*"))]
        python = python_of(built)

        def before(variable: str, *folders: Path) -> str:
            return os.pathsep.join(filter(None, [*map(str, folders), os.environ.get(variable)]))

        env = os.environ | {
            "PATH": before("PATH", python.parent, *(folder / "bin" for folder in built)),
            "LD_LIBRARY_PATH": before("LD_LIBRARY_PATH", *(folder / "lib" for folder in built)),
            "PYTHONPATH": "",
        }
        command: list[str | Path] = [python, "-P", "-s", _HOST, self.folder / "driver.py"]
        process = subprocess.Popen(
            command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr
        )
        try:
            yield process
        finally:
            process.kill()
            with contextlib.suppress(BrokenPipeError):
                process.__exit__(None, None, None)  # closes its pipes and waits

    def _failure(self, status: int) -> MtgraphError:
        how = f"exit status {status}" if status >= 0 else f"signal {-status}"
        return MtgraphError(f"{self.folder.name} stopped with {how}; its output is above")


def _send(process: subprocess.Popen[bytes], function: str, arguments: dict[str, object]) -> None:
    assert process.stdin
    with contextlib.suppress(BrokenPipeError):  # its exit status will tell
        process.stdin.write(json.dumps([function, arguments], default=os.fspath).encode() + b"\n")
        process.stdin.flush()
