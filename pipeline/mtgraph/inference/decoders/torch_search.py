"""Decodes with PyTorch, which samples reproducibly and runs on any GPU that can train."""

import itertools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from mtgraph.config.settings.translate import Sampling
from mtgraph.inference import beam_search, generation
from mtgraph.inference.decoders.base import Options
from mtgraph.inference.shortlisting import Shortlisted
from mtgraph.inference.translator import Translator
from mtgraph.models import device
from mtgraph.models.formats import description, shortlist
from mtgraph.models.networks.base import Network, TrainableModel

_BATCH_TOKENS = {"cpu": 3000, "cuda": 32_000}  # of the sources, times the beam size

_Batch = list[list[int]]


def translator(model: TrainableModel, folder: Path, options: Options) -> Translator:
    # Whole batches go to single threads, so the output does not depend on their number.
    where = device.claim(1, options.gpus)
    network, dtype = model.network.to(where).eval(), device.compute_dtype(None, where)
    threads = 1 if options.gpus else options.threads
    pool = ThreadPoolExecutor(threads, initializer=device.claim, initargs=(1, options.gpus))
    count = options.candidates
    batch_tokens = _BATCH_TOKENS[where.type] // (count if options.sampling else options.beam_size)
    described = description.read(folder)
    listed = shortlist.Shortlist.load(folder / shortlist.FILE_NAME) if described.quantized else None

    def decode(batch: _Batch) -> list[_Batch]:
        with device.autocast(where, dtype):
            if options.sampling:
                found = _sampled(network, batch, count, options.sampling)
            elif listed:
                view = Shortlisted(network, listed, batch)
                found = beam_search.search(view, batch, best=count, width=options.beam_size)
                found = [[view.allowed[position] for position in ids] for ids in found]
            else:
                found = beam_search.search(network, batch, best=count, width=options.beam_size)
        bare = [[id_ for id_ in ids if id_ != network.eos] for ids in found]
        return [bare[start : start + count] for start in range(0, len(bare), count)]

    def search(sources: _Batch) -> list[_Batch]:
        order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
        batches = _batches([sources[index] for index in order], batch_tokens)
        found = dict(zip(order, itertools.chain(*pool.map(decode, batches)), strict=True))
        return [found[index] for index in range(len(order))]

    return Translator(model.tokenizers, search, described, options.glossary)


def _sampled(network: Network, sources: _Batch, count: int, sampling: Sampling) -> _Batch:
    """A sentence's random numbers come from the seed and from that sentence alone."""
    generators = [np.random.default_rng([sampling.seed, *source]) for source in sources]
    draws = np.vstack([each.random((count, generation.LONGEST), np.float32) for each in generators])
    return generation.generate(
        network,
        sources,
        samples=count,
        temperature=sampling.temperature,
        top_k=sampling.top_k,
        draws=device.send(draws, network.device),
    )


def _batches(by_length: _Batch, most_tokens: int) -> Iterator[_Batch]:
    start = 0
    for end, source in enumerate(by_length):
        if end > start and (end + 1 - start) * len(source) > most_tokens:
            yield by_length[start:end]
            start = end
    yield by_length[start:]
