"""Loads the model at an address for `translate`, `serve` and the API, outside any graph."""

import contextlib
import tempfile
import threading
import weakref
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from voluptuous import Invalid

from mtgraph import extras
from mtgraph.config import registry
from mtgraph.config.model_data import is_same_pair
from mtgraph.config.sections.endpoint import Endpoint, checked_url
from mtgraph.config.settings.base import LanguagePair
from mtgraph.errors import UsageError
from mtgraph.executors import fetching, loose_files, machine, slim_imports
from mtgraph.inference.decoders.base import LineTranslator, Options
from mtgraph.inference.texts import Translated
from mtgraph.models.formats import description
from mtgraph.text.languages import canonical


@dataclass(frozen=True)
class LoadOptions:
    """The options of `translate`."""

    beam_size: int = 4
    int8: bool = False
    pair: tuple[str, str] | None = None
    work_dir: Path = Path(".mtgraph")
    endpoint: str | None = None
    glossaries: Sequence[Path] = ()
    memories: Sequence[Path] = ()
    owns_process: bool = False  # whether imports may be slimmed, which changes the whole process


class LoadedModel:
    """A model with its memory and glossary. Threads may share it, and then take turns."""

    def __init__(self, address: str, options: LoadOptions) -> None:
        with contextlib.ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            (fetched := scratch / "fetching").mkdir()
            server = None if options.endpoint is None else endpoint_at(options.endpoint)
            folder = fetching.model_folder(address, options.pair, options.work_dir, fetched, server)
            described = description.read(folder)
            if server and described.family != "endpoint":
                raise UsageError(f"--endpoint is for a model at api:NAME, but {address} runs here")
            self.src, self.trg = described.src, described.trg
            languages = LanguagePair(self.src, self.trg)
            _check_pair(options.pair, languages, address)
            self.notes: list[str] = []  # on the files that were read, for the user
            self._memory = loose_files.read_memory(options.memories, languages, scratch, self.notes)
            (converted := scratch / "decoding").mkdir()
            decoding = Options(
                options.beam_size,
                machine.cores(),
                converted,
                options.int8,
                endpoint=server.access() if server else None,
                glossary=loose_files.read_glossary(
                    options.glossaries, languages, scratch, self.notes
                ),
            )
            decoder = family_module(folder, "decoder", options.owns_process)
            self._translator: LineTranslator | None = decoder.create(folder, decoding)
            self._remove_scratch = weakref.finalize(self, stack.pop_all().close)
        self._lock = threading.Lock()
        self.dropped_replies = decoding.counts
        self.origins = Counter[str]()  # of the texts so far that were not blank

    def translate(self, texts: Sequence[str]) -> list[str]:
        """Translate each text, keeping the space around it. A blank text becomes empty."""
        if isinstance(texts, str):
            raise TypeError("translate takes a list of texts; write translate([text])")
        texts = list(texts)
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise TypeError(f"translate takes texts, but item {index} is {text!r:.40}")
        return [each.text for each in self.translated(texts)]

    def translated(self, texts: Sequence[str]) -> list[Translated]:
        """Translate each text, and tell whether that came from the memory or from the model."""
        matches = list(map(self._memory.match, texts))
        unmatched = [text for text, match in zip(texts, matches, strict=True) if match is None]
        with self._lock:
            if not self._translator:
                raise UsageError("the model has been closed")
            by_machine = iter(self._translator.translate(unmatched))
            found = [
                Translated(next(by_machine), "machine")
                if match is None
                else Translated(match, "memory")
                for match in matches
            ]
            self.origins.update(f.origin for f, t in zip(found, texts, strict=True) if t.strip())
        return found

    def close(self) -> None:
        """Free the model's memory and its temporary files."""
        with self._lock:
            self._translator = None
        self._remove_scratch()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def family_module(model: Path, role: str, owns_process: bool) -> Any:
    """Import the decoder or the exporter of this model's family."""
    family = description.read(model).family
    if role == "exporter" and not registry.FAMILIES[family].formats:
        raise UsageError(f"an {family} cannot be exported; distil it into a student")
    name = getattr(registry.FAMILIES[family], role)
    if owns_process:
        slim_imports.for_modules([name])
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise UsageError(extras.lacking(str(model), [str(error.name)])) from None


def _check_pair(asked: tuple[str, str] | None, found: LanguagePair, address: str) -> None:
    if found.src == "und":  # Another program's model may not state its languages.
        return
    if asked and not is_same_pair(LanguagePair(*(canonical(tag) or tag for tag in asked)), found):
        raise UsageError(
            f"{address} translates {found.src} to {found.trg}, not {' to '.join(asked)}"
        )


def endpoint_at(url: str) -> Endpoint:
    try:
        return Endpoint(checked_url(url))
    except Invalid as error:
        raise UsageError(f"--endpoint: {error}") from None
