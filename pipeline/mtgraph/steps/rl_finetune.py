"""Tunes a model with reinforcement learning."""

import functools

from mtgraph.config.settings.rewards import RewardSettings
from mtgraph.config.settings.rl_finetune import Settings
from mtgraph.corpus import glossaries
from mtgraph.corpus.sampling import reservoir
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError, MtgraphError
from mtgraph.models import device
from mtgraph.models.formats import description
from mtgraph.steps.job import STATS, Job
from mtgraph.tools.tool import Tool
from mtgraph.training import ranks
from mtgraph.training.rl.prompts import encode_prompts
from mtgraph.training.rl.rewards.base import RewardContext
from mtgraph.training.rl.rewards.mixture import open_rewards
from mtgraph.training.rl.trainer import RLTrainer


def run(settings: Settings, job: Job) -> None:
    device.claim(job.threads, job.gpus)
    count = min(job.gpus or job.processes, settings.tuning.prompts)
    ranks.run(functools.partial(run_as_rank, settings, job), count, on_gpus=bool(job.gpus))


def run_as_rank(settings: Settings, job: Job) -> None:
    where, tuning = device.claim(max(1, job.threads // ranks.count()), job.gpus), settings.tuning
    model = job.use("network").load(job.inputs / "model")
    model.network.to(where)
    pairs = reservoir(Corpus.at(job.inputs, settings), tuning.max_prompts, settings.seed)
    described, glossary = description.read(job.inputs / "model"), None
    if described.follows_terms:
        glossary = glossaries.read(job.inputs, settings.src, settings.trg)
    prompts, validation = (
        encode_prompts(
            source, model.tokenizers.src, tuning.max_prompt_tokens, described.masking, glossary
        )
        for source in (pairs, list(Corpus.at(job.inputs, settings, "devtest")))
    )
    if not prompts or not validation:
        role = "validation source" if prompts else "prompt"
        raise DataError(f"every {role} is over rl.max-prompt-tokens")

    has_references = all(prompt.reference for prompt in prompts)
    rewards = RewardSettings(
        settings.src, settings.trg, tuning.reward, settings.function, tuning.chrf_beta
    )
    context = RewardContext(
        rewards, job.inputs, Tool(job.toolchain("comet")), str(where), has_references
    )
    try:
        with open_rewards({name: job.use(name) for name in tuning.reward}, context) as reward:
            session = RLTrainer(
                model, reward, settings, prompts, validation, job.checkpoint, job.events
            )
            progress = session.tune()
    except (RuntimeError, MemoryError) as error:
        if not device.is_out_of_memory(error):
            raise
        raise MtgraphError("memory ran out; lower rl.batch-size") from None
    if ranks.own():
        return

    if progress.diverged:
        step = progress.controls.step + 1
        job.events.warning(f"the policy diverged at step {step}; lower rl.learning-rate")
    if too_long := len(pairs) - len(prompts):
        job.events.note(f"{too_long:,} of {len(pairs):,} prompts are over rl.max-prompt-tokens")
    job.events.note(progress.verdict)
    model.save(job.outputs / "model")
    job.write_json(
        STATS,
        {
            "algorithm": tuning.algorithm,
            "prompts": len(prompts),
            "too-long": too_long,
            "steps": progress.controls.step,
            "chosen-step": progress.validations[progress.chosen].step,
            "verdict": progress.verdict,
            "validation": [
                {"step": v.step, **v.scores, "objections": v.objections}
                for v in progress.validations
            ],
            "curve": progress.curve,
        },
    )
