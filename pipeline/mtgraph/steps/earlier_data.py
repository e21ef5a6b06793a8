"""Fetches the data of a run's model or of a published one, and writes it as a lineage.

A run that has no lineage of its own, such as one of the first release, gets it from its corpora.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

from mtgraph.config import model_data
from mtgraph.config.settings import lineage as files
from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.settings.earlier_data import Settings
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError
from mtgraph.filters import lineage
from mtgraph.filters.lineage import Lineage, NamedSet
from mtgraph.steps.job import Job
from mtgraph.tools import releases
from mtgraph.tools.download import NotFoundError, download

Find = Callable[[str], Path | None]  # a file, by a name such as `corpora/devtest.en.zst`


def run(settings: Settings, job: Job) -> None:
    find = _finder(settings, job)
    languages, names = settings.languages, settings.test_sets
    if settings.published and (config := find(model_data.PUBLISHED_CONFIG)):
        languages, names = model_data.published_sets(config.read_bytes())
    if languages and not model_data.is_same_pair(languages, settings):
        languages, find = None, lambda _: None

    def corpus(name: str) -> Corpus | None:
        if not languages:
            return None
        sides = Corpus.at(Path("corpora"), languages, name)
        src, trg = find(str(sides.src)), find(str(sides.trg))
        return Corpus(src, trg) if src and trg else None

    if all(stored := [find(f"lineage/{name}") for name in files.FILES]):
        for name, path in zip(files.FILES, stored, strict=True):
            shutil.copyfile(str(path), job.outputs / name)
    else:
        _derive_lineage(corpus, names, job)

    own = [each for each in Lineage.load(job.outputs).test_sets() if not each.is_inherited]
    texts = [each.pairs for each in own]
    if settings.joins_tests:
        texts = [[pair for pairs in texts for pair in pairs]]
    for index, pairs in enumerate(texts):
        Corpus.at(job.outputs, settings, f"test-{index}").write(pairs)
    for name in ("corpus", "devtest") if settings.needs_corpus else ():
        _copy(corpus(name), name, settings, job)


def _finder(settings: Settings, job: Job) -> Find:
    found: dict[str, Path | None] = {}

    def fetch(name: str) -> Path | None:
        folder, _, rest = name.partition("/")
        if settings.published:
            return releases.fetch_file(settings.published, name, job.scratch / "published")
        if folder not in settings.urls:
            return path if (path := job.inputs / name).is_file() else None
        try:
            return download(f"{settings.urls[folder]}/{rest}", job.checkpoint, job.events)
        except NotFoundError:
            return None

    def find(name: str) -> Path | None:
        if name not in found:
            found[name] = fetch(name)
        return found[name]

    return find


def _derive_lineage(corpus: Callable[[str], Corpus | None], names: list[str], job: Job) -> None:
    tests = {name: corpus(f"test-{index}") for index, name in enumerate(names)}
    sets = [NamedSet(name, list(pairs)) for name, pairs in tests.items() if pairs]
    training = corpus("corpus")
    sources = training.src if training else None
    lineage.write_seen(job.outputs / files.SEEN, sources, None, job.scratch)
    lineage.describe(job.outputs, sets, knows_training=bool(training), inherits=False)


def _copy(found: Corpus | None, name: str, languages: LanguagePair, job: Job) -> None:
    if not found:
        raise DataError(model_data.NO_CORPUS)
    ours = Corpus.at(job.outputs, languages, name)
    shutil.copyfile(found.src, ours.src)
    shutil.copyfile(found.trg, ours.trg)
