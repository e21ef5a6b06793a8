"""Reads a dataset from its provider into two aligned files."""

import itertools
from collections.abc import Iterator

from mtgraph.config.settings.dataset import Settings
from mtgraph.corpus.importers.base import Importer, Request
from mtgraph.corpus.segments import Corpus, Pair, batched
from mtgraph.corpus.text import one_line
from mtgraph.errors import DataError
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    importer: Importer = job.use("importer")
    files = {link.name: link.readlink() for link in sorted(job.inputs.iterdir())}
    format_ = job.use("format") if "format" in job.modules else None
    request = Request(settings, files, format_, job.scratch, job.checkpoint, job.events)

    read = batched(itertools.islice(importer.read(request), settings.limit))
    pairs: Iterator[Pair] = (
        (one_line(src), one_line(trg))
        for batch in job.tracked("reading", read)
        for src, trg in batch
    )
    if modifier := settings.modifier:
        pairs = job.use("modifiers").modified(pairs, modifier.name, modifier.seed)
    count = Corpus.at(job.outputs, settings).write(pairs)

    stats = request.stats
    skipped = ", ".join(f"{number:,} {reason}" for reason, number in stats.skipped.items())
    if not count:
        places = [*files.values(), *settings.urls.values()]
        name = settings.address or " and ".join(map(str, places))
        raise DataError(f"{name}: no pairs" + (f" (skipped: {skipped})" if skipped else ""))
    if skipped:
        job.events.note(f"skipped: {skipped}")
    origin = {"fetched": stats.fetched, "licence": stats.licence}
    job.write_json(STATS, {"kept": count, "skipped": stats.skipped} | origin)
    job.write_json("size.json", {"pairs": count})
