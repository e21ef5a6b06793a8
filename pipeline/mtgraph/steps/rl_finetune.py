"""Tunes a model with reinforcement learning, or directly on preferences."""

import functools
import math
from contextlib import ExitStack
from typing import Any

import msgspec
import torch

from mtgraph.config.sections.rl import Tuning
from mtgraph.config.settings import win_rate
from mtgraph.config.settings.preferences import HELD_OUT, TRAINING, VALIDATION
from mtgraph.config.settings.rewards import RewardSettings
from mtgraph.config.settings.rl_finetune import Settings
from mtgraph.corpus import glossaries
from mtgraph.corpus.frames import sampled_pairs
from mtgraph.corpus.sampling import reservoir
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError, MtgraphError
from mtgraph.models import device
from mtgraph.models.formats import description
from mtgraph.models.networks.base import TrainableModel
from mtgraph.steps.job import STATS, Job
from mtgraph.tools.tool import Tool
from mtgraph.training import ranks
from mtgraph.training.rl import judging, preferences
from mtgraph.training.rl.dpo import DpoLearner
from mtgraph.training.rl.policy_gradient import PolicyGradientLearner, updates_per_round
from mtgraph.training.rl.prompts import Prompt, PromptEncoder
from mtgraph.training.rl.rewards.base import RewardContext
from mtgraph.training.rl.rewards.mixture import RewardMixture, open_rewards
from mtgraph.training.rl.trainer import Progress, RLTrainer
from mtgraph.training.rl.validation import Validator

_DROPOUT = 0.1  # in the supervised loss alone
_MOST_ANCHORS = 20_000
_MOST_JUDGED = 2000  # of the held-out preferences


def run(settings: Settings, job: Job) -> None:
    device.claim(job.threads, job.gpus)
    count = min(job.gpus or job.processes, settings.tuning.prompts)
    ranks.run(functools.partial(run_as_rank, settings, job), count, on_gpus=bool(job.gpus))


def run_as_rank(settings: Settings, job: Job) -> None:
    where, tuning = device.claim(max(1, job.threads // ranks.count()), job.gpus), settings.tuning
    model = job.use("network").load(job.inputs / "model", _DROPOUT)
    model.network.to(where)
    described, glossary = description.read(job.inputs / "model"), None
    if described.follows_terms:
        glossary = glossaries.read(job.inputs, settings.src, settings.trg)
    encoder = PromptEncoder(model.tokenizers, tuning.max_prompt_tokens, described.masking, glossary)
    prompts, too_long = _prompts(encoder, settings, job)
    try:
        with ExitStack() as lifetime:
            validator = _validator(model, encoder, prompts, lifetime, settings, job)
            progress = RLTrainer(validator, settings, prompts, job.checkpoint, job.events).tune()
        win_rates = _win_rates(progress, validator, encoder, settings, job)
    except (RuntimeError, MemoryError) as error:
        if not device.is_out_of_memory(error):
            raise
        key = "prompts" if tuning.algorithm == "dpo" else "batch-size"
        raise MtgraphError(f"memory ran out; lower rl.{key}") from None
    if ranks.own():
        return

    if described.has_memory:
        job.events.warning("tuning does not keep the start's memory; a `memory` section adds one")
    if too_long:
        total = too_long + len(prompts)
        job.events.note(f"{too_long:,} of {total:,} prompts are over rl.max-prompt-tokens")
    counts = {"algorithm": tuning.algorithm, "prompts": len(prompts), "too-long": too_long}
    stats = counts | {win_rate.KEY: msgspec.to_builtins(win_rates)} | _stats(progress)
    _tell(progress, validator.learner.steps, tuning, job)
    for finding in win_rate.findings(stats):
        job.events.note(finding)
    model.save(job.outputs / "model")
    job.write_json(STATS, stats)


def _prompts(encoder: PromptEncoder, settings: Settings, job: Job) -> tuple[list[Prompt], int]:
    """Return the prompts, and the number of those that are left out for their length."""
    tuning = settings.tuning
    if tuning.algorithm == "dpo":
        given = _preferences(TRAINING, tuning.max_prompts, settings, job)
        prompts, count = encoder.preferences(given), len(given)
    else:
        pairs = sampled_pairs(Corpus.at(job.inputs, settings), tuning.max_prompts, settings.seed)
        prompts, count = encoder.prompts(pairs, bool(tuning.supervised_weight)), len(pairs)
    return _required(prompts, "prompt"), count - len(prompts)


def _preferences(
    part: str, most: int, settings: Settings, job: Job
) -> list[preferences.Preference]:
    return reservoir(preferences.read(Corpus.at(job.inputs, settings, part)), most, settings.seed)


def _required(prompts: list[Prompt], role: str) -> list[Prompt]:
    if not prompts:
        raise DataError(f"every {role} is over rl.max-prompt-tokens")
    return prompts


def _validator(
    model: TrainableModel,
    encoder: PromptEncoder,
    prompts: list[Prompt],
    lifetime: ExitStack,
    settings: Settings,
    job: Job,
) -> Validator:
    """Set up the learner, and what validates it."""
    tuning, devtest = settings.tuning, list(Corpus.at(job.inputs, settings, "devtest"))
    validation = _required(encoder.prompts(devtest), "validation source")
    common = model.tokenizers.trg, tuning, settings.trg, validation
    steps = planned_steps(tuning, len(prompts))
    torch.manual_seed(settings.seed)  # for the value head
    if tuning.algorithm == "dpo":
        given = encoder.preferences(_preferences(VALIDATION, _MOST_JUDGED, settings, job))
        choosing = _required(given, "validation preference")
        direct = DpoLearner(model, _anchors(encoder, settings, job), tuning, steps, settings.seed)
        return Validator(direct, *common, functools.partial(direct.reward_on, choosing))
    reward = _reward(prompts, str(model.network.device), lifetime, settings, job)
    torch.manual_seed(settings.seed)  # again, since loading a reward's model may draw numbers
    return Validator(PolicyGradientLearner(model, reward, tuning, steps), *common, reward)


def _anchors(encoder: PromptEncoder, settings: Settings, job: Job) -> list[Prompt]:
    if not settings.tuning.kl_coefficient:
        return []
    pairs = sampled_pairs(Corpus.at(job.inputs, settings), _MOST_ANCHORS, settings.seed)
    anchors = [prompt for prompt in encoder.prompts(pairs, with_targets=True) if prompt.targets]
    if not anchors and not ranks.own():
        job.events.warning(
            "DPO has no ordinary pairs on which to keep the model as it is, so sentences without "
            "the style may get worse; give some as datasets.prompts"
        )
    return anchors


def planned_steps(tuning: Tuning, prompts: int) -> int:
    rounds = math.ceil((tuning.epochs or 0) * prompts / tuning.prompts)
    return tuning.steps or rounds * updates_per_round(tuning)


def _reward(
    prompts: list[Prompt], where: str, lifetime: ExitStack, settings: Settings, job: Job
) -> RewardMixture:
    tuning, has_references = settings.tuning, all(prompt.reference for prompt in prompts)
    rewards = RewardSettings(
        settings.src, settings.trg, tuning.reward, settings.function, tuning.chrf_beta
    )
    context = RewardContext(
        rewards, job.inputs, Tool(job.toolchain("comet")), where, has_references
    )
    modules = {name: job.use(name) for name in tuning.reward}
    return lifetime.enter_context(open_rewards(modules, context))


def _win_rates(
    progress: Progress, validator: Validator, encoder: PromptEncoder, settings: Settings, job: Job
) -> dict[str, win_rate.WinRate]:
    """Compare the chosen model with its start, by each judge that there is."""
    found, learner = {}, validator.learner
    if by_reward := progress.validations[progress.chosen].against_start:
        found[win_rate.BY_REWARD] = by_reward
    if progress.chosen and Corpus.at(job.inputs, settings, HELD_OUT).src.exists():
        held_out = _preferences(HELD_OUT, _MOST_JUDGED, settings, job)
        prompts = encoder.prompts([(src, "") for src in dict.fromkeys(p.source for p in held_out)])
        before, after = (
            validator.translate(policy, prompts) for policy in (learner.reference, learner.policy)
        )
        if judged := [each for each in held_out if each.source in before]:
            found[win_rate.BY_PREFERENCES] = judging.by_preferences(judged, before, after)
    return found


def _tell(progress: Progress, planned: int, tuning: Tuning, job: Job) -> None:
    step = progress.controls.step
    if progress.diverged:
        job.events.warning(f"the policy diverged at step {step + 1}; lower rl.learning-rate")
    elif step < planned:
        job.events.note(f"rl.max-hours ran out after {step:,} of {planned:,} steps")
    job.events.note(progress.verdict)
    if not progress.chosen and "fell by" in progress.verdict and tuning.departs_from_references:
        job.events.note(
            "a new style costs BLEU and chrF against references in the old one: "
            "give a datasets.devtest in the new style, or widen rl.guards"
        )


def _stats(progress: Progress) -> dict[str, Any]:
    return {
        "steps": progress.controls.step,
        "chosen-step": progress.validations[progress.chosen].step,
        "verdict": progress.verdict,
        "validation": [
            {"step": v.step, **v.scores, "objections": v.objections} for v in progress.validations
        ],
        "curve": progress.curve,
    }
