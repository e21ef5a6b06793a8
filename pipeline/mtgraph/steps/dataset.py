"""Reads a dataset from its provider into two aligned files."""

import itertools
import os
from collections.abc import Iterator

from mtgraph.config.settings.dataset import Settings
from mtgraph.corpus import places
from mtgraph.corpus.formats.aligned import AlignedFiles
from mtgraph.corpus.importers.base import Importer, Request
from mtgraph.corpus.segments import Corpus, Pair, batched
from mtgraph.corpus.text import one_line
from mtgraph.errors import DataError
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    importer: Importer = job.use("importer")
    request = request_of(settings, job)
    pairs, corpus = importer.read(request), Corpus.at(job.outputs, settings)

    def as_segments() -> Iterator[Pair]:
        for batch in job.tracked("reading", batched(itertools.islice(pairs, settings.limit))):
            record_places(batch)
            yield from ((one_line(src), one_line(trg)) for src, trg in batch)

    with places.writer(job.outputs / places.FILE_NAME) as record_places:
        count = None
        if modifier := settings.modifier:
            modifiers = job.use("modifiers")
            count = corpus.write(modifiers.modified(as_segments(), modifier.name, modifier.seed))
        elif isinstance(pairs, AlignedFiles) and not settings.limit:
            count = pairs.copy_to(corpus, lambda done: job.events.progress("reading", done))
        if count is None:
            count = corpus.write(as_segments())
    conclude(request, count, "pairs", job)
    job.write_json("size.json", {"pairs": count})


def request_of(settings: Settings, job: Job) -> Request:
    links = (path for path in sorted(job.inputs.rglob("*")) if path.is_symlink())
    files = {link.relative_to(job.inputs).as_posix(): link.readlink() for link in links}
    format_ = job.use("format") if "format" in job.modules else None
    roles = [role for role in job.modules if role.startswith("format-")]
    formats = {role.removeprefix("format-"): job.use(role) for role in roles}
    return Request(
        settings, files, format_, job.scratch, job.checkpoint, job.events, formats=formats
    )


def conclude(request: Request, count: int, units: str, job: Job) -> None:
    """Tell what was skipped, and refuse a dataset of which nothing is left."""
    settings, files, stats = request.settings, request.files, request.stats
    skipped = ", ".join(f"{number:,} {reason}" for reason, number in stats.skipped.items())
    if not count:
        origins = [*files.values(), *settings.urls.values()]
        name = settings.address or " and ".join(map(str, origins))
        if settings.folder:
            name = os.path.commonpath(list(files.values()))
        raise DataError(f"{name}: no {units}" + (f" (skipped: {skipped})" if skipped else ""))
    if skipped:
        job.events.note(f"skipped: {skipped}")
    for reason, where in stats.first_skipped.items() if files else ():
        job.events.note(f"the first of those skipped ({reason}): {where}")
    origin = {"fetched": stats.fetched, "licence": stats.licence}
    job.write_json(STATS, {"kept": count, "skipped": stats.skipped} | origin)
