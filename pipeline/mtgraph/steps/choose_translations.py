"""Chooses the best of the teacher's candidates for each line of one shard."""

import itertools
import json
from collections import Counter
from collections.abc import Iterator

from mtgraph.config.settings.choose_translations import CHOSEN, REWARDS, Settings
from mtgraph.corpus import shards
from mtgraph.corpus.segments import batched, count_segments, read_segments, segment_writer
from mtgraph.steps.job import STATS, Job
from mtgraph.tools.tool import Tool
from mtgraph.training.rl.choosing import Sentence, choose
from mtgraph.training.rl.rewards.base import RewardContext
from mtgraph.training.rl.rewards.mixture import open_rewards

_CANDIDATES = "hypotheses.zst"


def run(settings: Settings, job: Job) -> None:
    context = RewardContext(
        settings.rewards,
        job.inputs,
        Tool(job.toolchain("comet")),
        "cuda" if job.gpus else "cpu",
        settings.has_references,
    )
    # The blocks are the same whatever the number of shards, and so are a model's batches.
    blocks = batched(_sentences(settings, job), shards.BLOCK_LINES)
    counts = Counter(sentences=0, candidates=0, reranked=0)
    with (
        open_rewards({name: job.use(name) for name in job.modules}, context) as rewards,
        segment_writer(job.outputs / CHOSEN) as write_chosen,
        segment_writer(job.outputs / REWARDS) as write_rewards,
    ):
        for block in job.tracked("choosing", blocks, count_segments(job.inputs / _CANDIDATES)):
            choices = choose(block, rewards, settings.agreement_weight)
            write_chosen([choice.translation for choice in choices])
            write_rewards([choice.fault or f"{choice.reward:.5f}" for choice in choices])
            for sentence, choice in zip(block, choices, strict=True):
                is_reranked = not choice.fault and choice.translation != sentence.candidates[0]
                counts.update(
                    sentences=1, candidates=len(sentence.candidates), reranked=is_reranked
                )
    job.write_json(STATS, counts)


def _sentences(settings: Settings, job: Job) -> Iterator[Sentence]:
    def own_lines(name: str) -> Iterator[str]:
        blocks = shards.blocks_of(read_segments(job.inputs / name), settings.shard)
        return itertools.chain.from_iterable(blocks)

    references = own_lines("reference.zst") if settings.has_references else iter(())
    lines = zip(own_lines("source.zst"), read_segments(job.inputs / _CANDIDATES), strict=True)
    for source, candidates in lines:
        yield Sentence(source, next(references, None), json.loads(candidates))
