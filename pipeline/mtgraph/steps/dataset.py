"""Reads a dataset from its provider into two aligned files."""

import itertools

from mtgraph.config.settings.dataset import Settings
from mtgraph.corpus.importers.base import Importer, Request
from mtgraph.corpus.segments import Corpus, batched
from mtgraph.corpus.text import one_line
from mtgraph.errors import DataError
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    importer: Importer = job.use("importer")
    files = {link.name: link.readlink() for link in sorted(job.inputs.iterdir())}
    request = Request(settings, files, job.scratch, job.events)

    batches = job.tracked(
        "reading", batched(itertools.islice(importer.read(request), settings.limit))
    )
    pairs = ((one_line(src), one_line(trg)) for batch in batches for src, trg in batch)
    count = Corpus.at(job.outputs, settings).write(pairs)
    if not count:
        raise DataError(f"{settings.address or ' and '.join(map(str, files.values()))}: no pairs")
    job.write_json(STATS, {"kept": count, "fetched": request.fetched})
