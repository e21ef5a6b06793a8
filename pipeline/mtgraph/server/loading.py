"""Loads the models for `serve`, each with the memories and glossaries of its languages."""

import contextlib
import dataclasses
import itertools
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats.base import ReadStats
from mtgraph.errors import MtgraphError, UsageError
from mtgraph.executors import fetching, loading, loose_files
from mtgraph.executors.loading import LoadedModel, LoadOptions
from mtgraph.models.formats import description
from mtgraph.server.models import Served, tag
from mtgraph.text import languages

_PREFIXED = re.compile(
    r"(?:(?P<name>[\w.-]+)=)?(?:(?P<src>[\w@-]+):(?P<trg>[\w@-]+)=)?(?P<rest>.+)", re.DOTALL
)
_SAMPLE = 20  # entries, by which two readings of a file are told apart


class Argument(NamedTuple):
    """`[NAME=][SRC:TRG=]REST`. A path that exists is taken whole, whatever signs it has."""

    name: str | None
    pair: tuple[str, str] | None
    rest: str

    @classmethod
    def parse(cls, written: str) -> "Argument":
        if os.path.exists(written) or not (parts := _PREFIXED.fullmatch(written)):  # noqa: PTH110
            return cls(None, None, written)
        pair = (parts["src"], parts["trg"]) if parts["src"] else None
        for code in pair or ():
            if not languages.canonical(code):
                raise UsageError(f"{written}: {code} is no language")
        return cls(parts["name"], pair, parts["rest"])


def load(
    written: Sequence[str],
    options: LoadOptions,
    stack: contextlib.ExitStack,
    tell: Callable[[str], None],
) -> list[Served]:
    """Load the models, and tell the user about each. Their files go when `stack` is closed."""
    arguments = [Argument.parse(each) for each in written]
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    endpoint = None if options.endpoint is None else loading.endpoint_at(options.endpoint)
    folders = [
        fetching.model_folder(
            argument.rest,
            argument.pair or options.pair,
            options.work_dir,
            Path(tempfile.mkdtemp(dir=scratch)),
            endpoint,
        )
        for argument in arguments
    ]
    described = list(map(description.read, folders))
    families = {model.family for model in described}
    if endpoint and "endpoint" not in families:
        raise UsageError("--endpoint is for a model at api:NAME, but all of these run here")
    pairs = [LanguagePair(model.src, model.trg) for model in described]
    names = _names(arguments, pairs)
    memories = _files_by_pair(options.memories, pairs, scratch)
    glossaries = _files_by_pair(options.glossaries, pairs, scratch)

    served = []
    for name, argument, folder, model, pair in zip(
        names, arguments, folders, described, pairs, strict=True
    ):
        own = dataclasses.replace(
            options,
            pair=(model.src, model.trg),
            endpoint=options.endpoint if model.family == "endpoint" else None,
            memories=memories[pair],
            glossaries=glossaries[pair],
            # Imports that are slimmed for one family would fail another.
            owns_process=options.owns_process and len(families) == 1,
        )
        loaded = LoadedModel(str(folder.absolute()), own)
        if model.family != "endpoint":  # Closing waits for the batch, and an endpoint may hang.
            stack.callback(loaded.close)
        served.append(Served(name, loaded))
        files = "".join(f", with {path}" for path in (*own.memories, *own.glossaries))
        tell(f"{name}: {tag(pair.src)} to {tag(pair.trg)}, from {argument.rest}{files}")
        for note in loaded.notes:
            tell(f"note: {note}")
    return served


def _names(arguments: Sequence[Argument], pairs: Sequence[LanguagePair]) -> list[str]:
    """A model without a name is called by its pair: `en-de`, and then `en-de-2`."""
    given = [argument.name for argument in arguments if argument.name]
    if repeated := next((name for name in given if given.count(name) > 1), None):
        raise UsageError(f"two models are called {repeated}")
    names: list[str] = []
    for argument, pair in zip(arguments, pairs, strict=True):
        stem = f"{pair.src}-{pair.trg}"
        choices = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
        names.append(argument.name or next(c for c in choices if c not in (*given, *names)))
    return names


def _files_by_pair(
    written: Sequence[Path], pairs: Sequence[LanguagePair], scratch: Path
) -> dict[LanguagePair, list[Path]]:
    files: dict[LanguagePair, list[Path]] = {pair: [] for pair in pairs}
    for each in written:
        name, stated, rest = Argument.parse(str(each))
        path = each if name else Path(rest)
        if stated and not name:
            wanted = LanguagePair(*stated)
            chosen = [pair for pair in files if _serves(wanted, pair)]
            if not chosen:
                raise UsageError(f"{each}: no model translates {wanted.src} to {wanted.trg}")
        elif len(files) == 1:
            chosen = list(files)
        else:
            chosen = _pairs_in(path, list(files), scratch)
        for pair in chosen:
            files[pair].append(path)
    return files


def _pairs_in(path: Path, pairs: Sequence[LanguagePair], scratch: Path) -> list[LanguagePair]:
    """Return the pairs that a file has entries for. It must name its languages to be shared out."""
    samples, errors = {}, []
    for pair in pairs:
        try:
            entries = loose_files.read_pairs(path, pair, scratch, ReadStats())
            if sample := list(itertools.islice(filter(all, entries), _SAMPLE)):
                samples[pair] = sample
        except MtgraphError as error:  # as when the file has other languages
            errors.append(error)
    if not samples:
        raise errors[0] if errors else UsageError(f"{path}: nothing in the languages of any model")
    for one, other in itertools.combinations(samples, 2):
        if samples[one] == samples[other] and not _are_alike(one, other):
            raise UsageError(
                f"{path} could be for {one.src} to {one.trg} or for {other.src} to {other.trg}; "
                f"say which, as in {one.src}:{one.trg}={path}"
            )
    return list(samples)


def _serves(stated: LanguagePair, own: LanguagePair) -> bool:
    sides = (own.src, stated.src), (own.trg, stated.trg)
    return all(languages.distance(*side) is not None for side in sides)


def _are_alike(one: LanguagePair, other: LanguagePair) -> bool:
    """Tell whether they differ in countries at most, so that one file may well serve both."""
    sides = (one.src, other.src), (one.trg, other.trg)
    return all(
        languages.relatives(ours, [theirs]) and languages.script(ours) == languages.script(theirs)
        for ours, theirs in sides
    )
