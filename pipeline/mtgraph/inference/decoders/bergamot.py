"""Decodes a quantised model in Firefox's engine, with Firefox's settings.

The engine gets each line as it is: nothing is masked, normalised or repaired.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from mtgraph.corpus.text import one_line
from mtgraph.errors import MtgraphError
from mtgraph.inference.decoders.base import Options
from mtgraph.models.formats import bergamot_format
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.tools.tool import Tool

_SCRIPT = Path(__file__).with_name("bergamot.mjs")
_FIREFOX_SETTINGS = {
    "alignment": "soft",
    "cpu-threads": 0,
    "gemm-precision": "int8shiftAlphaAll",
    "max-length-break": 128,
    "max-length-factor": 2.0,
    "mini-batch-words": 1024,
    "normalize": 1.0,
    "quiet": True,
    "quiet-translation": True,
    "word-penalty": 0,
    "workspace": 128,
}


@dataclass(frozen=True)
class Engine:
    """Each call starts the engine anew, which takes about a second, and runs it on one thread."""

    tool: Tool
    files: dict[str, list[Path]]  # as `bergamot_format.write` returns them
    beam_size: int = 1
    uses_shortlist: bool = False

    def translate(self, lines: list[str]) -> list[str]:
        return self._run(lines, html=False)

    def translate_html(self, lines: list[str]) -> list[str]:
        """Translate fragments of HTML. The engine moves each tag by the model's alignment."""
        return self._run(lines, html=True)

    def candidates(self, lines: list[str]) -> list[list[str]]:
        return [[translation] for translation in self.translate(lines)]

    def _run(self, lines: list[str], html: bool) -> list[str]:
        if not lines:
            return []
        # Only greedy search can do without the softmax.
        search = {"beam-size": self.beam_size, "skip-cost": self.beam_size == 1}
        request = {
            **self.files,
            "shortlist": self.files["shortlist"] if self.uses_shortlist else [],
            "settings": _FIREFOX_SETTINGS | search,
            "lines": lines,
            "html": html,
        }
        with self.tool.session() as call:
            answer = call("run", script=_SCRIPT, request=request)
        if "error" in answer:
            hint = "; it cannot take HTML whose tags are unbalanced" if html else ""
            raise MtgraphError(f"Firefox's engine stopped: {answer['error']}{hint}")
        return list(map(one_line, answer["translations"]))


def create(folder: Path, options: Options) -> Engine:
    assert options.tool
    exported = Path(tempfile.mkdtemp(dir=options.scratch))
    files = bergamot_format.write(StoredModel.load(folder), exported)
    return Engine(options.tool, files, options.beam_size)
