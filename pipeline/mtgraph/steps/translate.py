"""Translates a text, or one shard of it. Other tasks score or filter the translations."""

import itertools
import json
from collections import Counter

from mtgraph.config.settings.base import Shard
from mtgraph.config.settings.translate import Settings
from mtgraph.corpus import glossaries, shards
from mtgraph.corpus.journal import Journal
from mtgraph.corpus.segments import batched, count_segments, read_segments, write_segments
from mtgraph.inference.decoders.base import Decoder, LineTranslator, Options, describe_dropped
from mtgraph.models.formats import description, memory_file
from mtgraph.steps.job import STATS, Job
from mtgraph.tools import cpu_time
from mtgraph.tools.tool import Tool

_SOURCE = "source.zst"
_LINES_AT_ONCE = 1000
_SPEED_FORMAT = 1


def run(settings: Settings, job: Job) -> None:
    model = description.read(job.inputs / "model")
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
        tool=Tool(job.toolchain()),
        endpoint=job.endpoint,
        glossary=glossaries.read(job.inputs, model.src, model.trg),
        uses_memory=not settings.shard,  # Text to train on is the same from every decoder.
    )
    if settings.shard:
        dropped = _translate_shard(settings, settings.shard, options, job)
    else:
        dropped = _translate_whole(options, job, is_remote=model.family == "endpoint")
    job.write_json(STATS, {"dropped-replies": dict(sorted(dropped.items()))})
    if dropped:
        job.events.warning(describe_dropped(dropped))


def _translate_whole(options: Options, job: Job, is_remote: bool) -> Counter[str]:
    translator, source = _translator(options, job), job.inputs / _SOURCE
    batches = batched(read_segments(source), _LINES_AT_ONCE)
    sentences, words, seconds = 0, 0, 0.0
    with (job.outputs / "hypotheses.txt").open("w", encoding="utf-8") as file:
        for lines in job.tracked("translating", batches, count_segments(source)):
            began = cpu_time.seconds()
            translations = translator.translate(lines)
            seconds += cpu_time.seconds() - began
            file.writelines(f"{line}\n" for line in translations)
            sentences += len(lines)
            words += sum(len(line.split()) for line in lines)
    model = job.inputs / "model"
    is_on_gpu = bool(job.gpus) and (_uses_torch(options, job) or bool(options.marian_args))
    files = [*model.rglob("*.safetensors"), *model.glob(memory_file.FILE_NAME)]
    weights = sum(path.stat().st_size for path in files)
    speed = {
        "format": _SPEED_FORMAT,
        "sentences": sentences,
        "words": words,
        "cpu-seconds": None if is_remote or is_on_gpu else round(seconds, 4),
        "model-bytes": None if is_remote else weights,
        "beam-size": options.beam_size,
        "int8": options.int8,
    }
    job.write_json("speed.json", speed)
    return options.counts


def _translate_shard(settings: Settings, shard: Shard, options: Options, job: Job) -> Counter[str]:
    source, translator = job.inputs / _SOURCE, None
    journal = Journal(job.checkpoint / "hypotheses.txt", shards.BLOCK_LINES)
    # A running task's checkpoint is copied in the order of its names, so this is never behind.
    counts = Journal(job.checkpoint / "reasons.jsonl", 1)
    done, total = (
        journal.blocks * shards.BLOCK_LINES,
        shards.lines_in(shard, count_segments(source)),
    )
    if done:
        job.events.note(f"resumed at line {done + 1:,} of {total:,}")
    blocks = enumerate(shards.blocks_of(read_segments(source), shard))
    for number, block in itertools.islice(blocks, journal.blocks, None):
        translator = translator or _translator(options, job)  # A shard may have no lines.
        if settings.candidates:
            lines = [json.dumps(own, ensure_ascii=False) for own in translator.candidates(block)]
        else:
            lines = translator.translate(block)
        if options.counts:
            counts.append([json.dumps([number, options.counts])])
            options.counts.clear()
        journal.append(lines)
        done += len(block)
        job.events.progress("translating", done, total)
    write_segments(job.outputs / "hypotheses.zst", journal)
    by_block = dict(map(json.loads, counts))  # A block that was done twice counts once.
    return sum(map(Counter[str], by_block.values()), Counter[str]())


def _uses_torch(options: Options, job: Job) -> bool:
    return "network" in job.modules and bool(options.sampling or job.gpus)


def _translator(options: Options, job: Job) -> LineTranslator:
    folder = job.inputs / "model"
    if _uses_torch(options, job):
        model = job.use("network").load(folder)
        translator: LineTranslator = job.use("torch-decoder").translator(model, folder, options)
        return translator
    decoder: Decoder = job.use("decoder")
    return decoder.create(folder, options)
