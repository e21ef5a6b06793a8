"""Translates a text, or one shard of it. Other tasks score or filter the translations."""

import itertools
import json

from mtgraph.config.settings.translate import Settings, Shard
from mtgraph.corpus import shards
from mtgraph.corpus.journal import Journal
from mtgraph.corpus.segments import batched, count_segments, read_segments, write_segments
from mtgraph.inference.decoders.base import Decoder, LineTranslator, Options
from mtgraph.steps.job import Job
from mtgraph.tools.tool import Tool

_SOURCE = "source.zst"
_LINES_AT_ONCE = 1000


def run(settings: Settings, job: Job) -> None:
    if settings.shard:
        _translate_shard(settings, settings.shard, job)
        return
    translator, source = _translator(settings, job), job.inputs / _SOURCE
    batches = batched(read_segments(source), _LINES_AT_ONCE)
    with (job.outputs / "hypotheses.txt").open("w", encoding="utf-8") as file:
        for lines in job.tracked("translating", batches, count_segments(source)):
            file.writelines(f"{line}\n" for line in translator.translate(lines))


def _translate_shard(settings: Settings, shard: Shard, job: Job) -> None:
    source, translator = job.inputs / _SOURCE, None
    journal = Journal(job.checkpoint / "hypotheses.txt", shards.BLOCK_LINES)
    done, total = (
        journal.blocks * shards.BLOCK_LINES,
        shards.lines_in(shard, count_segments(source)),
    )
    if done:
        job.events.note(f"resumed at line {done + 1:,} of {total:,}")
    blocks = shards.blocks_of(read_segments(source), shard)
    for block in itertools.islice(blocks, journal.blocks, None):
        translator = translator or _translator(settings, job)  # A shard may have no lines.
        if settings.candidates:
            found = translator.candidates(block)
            journal.append([json.dumps(own, ensure_ascii=False) for own in found])
        else:
            journal.append(translator.translate(block))
        done += len(block)
        job.events.progress("translating", done, total)
    write_segments(job.outputs / "hypotheses.zst", journal)


def _translator(settings: Settings, job: Job) -> LineTranslator:
    options = Options(
        beam_size=settings.beam_size,
        int8=settings.int8,
        marian_args=settings.marian_args,
        sampling=settings.sampling,
        candidates=settings.candidates or 1,
        checkpoint=job.checkpoint,
        threads=job.threads,
        gpus=job.gpus,
        scratch=job.scratch,
        tool=Tool(job.toolchain("marian*")),
    )
    folder = job.inputs / "model"
    if "network" in job.modules and (settings.sampling or job.gpus):
        model = job.use("network").load(folder)
        translator: LineTranslator = job.use("torch-decoder").translator(model, folder, options)
        return translator
    decoder: Decoder = job.use("decoder")
    return decoder.create(folder, options)
