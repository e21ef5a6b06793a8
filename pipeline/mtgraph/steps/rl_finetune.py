"""Tunes the teacher with reinforcement learning."""

from mtgraph.config.settings.rl_finetune import Settings
from mtgraph.corpus.sampling import reservoir
from mtgraph.corpus.segments import Corpus
from mtgraph.errors import DataError
from mtgraph.models import device, slots
from mtgraph.rl.prompts import prompts_of
from mtgraph.rl.rewards.base import RewardModule, mixture
from mtgraph.rl.tuning import tune
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    where = device.claim(job.threads, job.gpus)
    tuning = settings.tuning
    teacher = job.use("network").load(job.inputs / "model")
    modules: dict[str, RewardModule] = {name: job.use(name) for name in sorted(tuning.reward)}
    reward = mixture([(m.create(settings), tuning.reward[name]) for name, m in modules.items()])

    pairs = reservoir(Corpus.at(job.inputs, settings), tuning.steps * tuning.prompts, settings.seed)
    prompts, validation = (
        prompts_of(slots.mask_pairs(source), teacher.tokenizers.src, tuning.max_prompt_tokens)
        for source in (pairs, Corpus.at(job.inputs, settings, "devtest"))
    )
    if not prompts or not validation:
        role = "validation" if prompts else "training"
        raise DataError(f"every {role} source is over rl.max-prompt-tokens")

    tuned = tune(
        teacher.network.to(where),
        teacher.tokenizers.trg,
        reward,
        tuning,
        prompts=prompts,
        validation=validation,
        seed=settings.seed,
        events=job.events,
    )
    if not tuned.chosen_step:
        job.events.note("no tuned model beat the teacher on validation, so the teacher is kept")
    teacher.network.set_weights(tuned.weights)
    teacher.save(job.outputs / "model")
    job.write_json(
        STATS,
        {
            "prompts": len(prompts),
            "too-long": len(pairs) - len(prompts),
            "chosen-step": tuned.chosen_step,
            "validation": [
                {"step": step, "reward": round(value, 5)}
                for step, value in tuned.validation_rewards.items()
            ],
        },
    )
