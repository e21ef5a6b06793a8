"""Normalises a training set, and drops its bad pairs."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from mtgraph.config.settings.clean import Settings
from mtgraph.corpus.frames import Block, frame_of, read_blocks, write_blocks
from mtgraph.corpus.segments import Corpus, batched, compressing
from mtgraph.filters import reasons
from mtgraph.filters.cleaner import Cleaner, sample_of
from mtgraph.filters.counts import LOSSES, FilterCounts
from mtgraph.filters.language_id import language_mismatch
from mtgraph.filters.parallel import clean_all
from mtgraph.steps.job import STATS, Job
from mtgraph.text.normalize import normalize_pairs

_FIRST_PAIRS = 1000


def run(settings: Settings, job: Job) -> None:
    raw, cleaner = Corpus.at(job.inputs, settings), Cleaner(settings)
    first_pairs = normalize_pairs(frame_of(next(batched(raw, _FIRST_PAIRS))))
    if problem := language_mismatch(first_pairs, settings):
        job.events.warning(problem)
    for language in cleaner.unchecked_languages:
        job.events.note(f"language identification does not know {language}: that side is unchecked")

    dropped = Counter(dict.fromkeys(cleaner.reasons, 0))
    samples = {reason: frame_of([]) for reason in cleaner.reasons}

    def kept_blocks() -> Iterator[Block]:
        done, total = 0, job.read_json("size.json")["pairs"]
        for cleaned in clean_all(read_blocks(raw), settings, job.threads):
            dropped.update(cleaned.dropped)
            for reason, sample in cleaned.samples.items():
                samples[reason] = sample_of(pl.concat([samples[reason], sample]))
            dropped_src.write(cleaned.dropped_pairs.src)
            dropped_trg.write(cleaned.dropped_pairs.trg)
            reasons_file.write(cleaned.reasons)
            done += cleaned.kept.pairs + sum(cleaned.dropped.values())
            job.events.progress("cleaning", done, total)
            yield cleaned.kept

    lost = Corpus.at(job.outputs, settings, reasons.DROPPED_CORPUS)
    with (
        compressing(lost.src) as dropped_src,
        compressing(lost.trg) as dropped_trg,
        compressing(job.outputs / reasons.FILE_NAME) as reasons_file,
    ):
        kept = write_blocks(Corpus.at(job.outputs, settings), kept_blocks())
    counts = FilterCounts(kept, dict(dropped))
    if counts.is_heavy_loss:
        job.events.warning(f"cleaning {counts.describe()}; see experiment.clean")
    shown = {reason: sample.rows() for reason, sample in samples.items() if sample.height}
    job.write_json(STATS, counts.stats() | {"samples": shown})
    job.write_json(LOSSES, counts.losses())
