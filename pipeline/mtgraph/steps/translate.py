"""Translates a text. Another task scores it, so that a new metric needs no new translation."""

from mtgraph.config.settings.translate import Settings
from mtgraph.corpus.segments import batched, count_segments, read_segments
from mtgraph.inference.decoders.base import Decoder, Options
from mtgraph.steps.job import Job
from mtgraph.tools.tool import Tool

_LINES_AT_ONCE = 1000


def run(settings: Settings, job: Job) -> None:
    decoder: Decoder = job.use("decoder")
    options = Options(
        beam_size=settings.beam_size,
        int8=settings.int8,
        marian_args=settings.marian_args,
        threads=job.threads,
        gpus=job.gpus,
        scratch=job.scratch,
        tool=Tool(job.toolchain("marian*")),
    )
    translator = decoder.create(job.inputs / "model", options)
    source = job.inputs / "source.zst"
    batches = batched(read_segments(source), _LINES_AT_ONCE)
    with (job.outputs / "hypotheses.txt").open("w", encoding="utf-8") as file:
        for lines in job.tracked("translating", batches, count_segments(source)):
            file.writelines(f"{line}\n" for line in translator.translate(lines))
