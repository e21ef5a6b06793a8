"""Links each target piece of the training set to a source piece, to guide a model's attention."""

from collections.abc import Iterator

import numpy as np

from mtgraph.config.settings.align import Settings
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.steps.job import STATS, Job
from mtgraph.tools.tool import Tool
from mtgraph.training.alignment.base import AlignerTools
from mtgraph.training.alignment.blocks import aligned_blocks
from mtgraph.training.data.alignments import UNALIGNED, Alignments
from mtgraph.training.data.tokens import Segments, TokenizedData


def run(settings: Settings, job: Job) -> None:
    corpus = TokenizedData.load(job.inputs / "tokens").training
    pieces = Vocabularies.load(job.inputs / "start")
    tools = AlignerTools(Tool(job.toolchain("eflomal")), job.scratch)
    pairs = tokens = aligned = 0

    def counted() -> Iterator[Segments]:
        nonlocal pairs, tokens, aligned
        job.events.progress("aligning", 0, len(corpus))
        for block in aligned_blocks(corpus, pieces, job.use("aligner"), tools, job.threads):
            pairs += len(block.lengths)
            tokens += len(block.ids)
            aligned += int(np.count_nonzero(block.ids != UNALIGNED))
            job.events.progress("aligning", pairs, len(corpus))
            yield block

    Alignments.write(job.outputs / "alignments", counted())
    corpus.unmap()
    # The end-of-sentence token of each pair is always linked, and so is not counted.
    share = (aligned - pairs) / max(1, tokens - pairs)
    job.write_json(STATS, {"pairs": pairs, "aligned-share": round(share, 4)})
