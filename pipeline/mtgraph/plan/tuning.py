"""Fine-tuning by reinforcement learning: its prompts and its rewards."""

from dataclasses import dataclass, replace

import msgspec

from mtgraph.config import roles
from mtgraph.config.sections.rl import DEFAULT_STEPS, Tuning
from mtgraph.config.settings.rl_finetune import Settings
from mtgraph.config.validated import Config
from mtgraph.plan import rewards
from mtgraph.plan.data import Data
from mtgraph.plan.references import Corpus, Model
from mtgraph.plan.rewards import Rewards


@dataclass(frozen=True)
class FineTuning:
    """The task of the `rl-finetune` kind."""

    start: Model
    model: Model
    settings: Settings
    prompts: Corpus
    rewards: Rewards

    @property
    def modules(self) -> dict[str, str]:
        return self.rewards.modules | {"network": self.start.family.network}


def resolve(config: Config, data: Data, start: Model | None) -> FineTuning | None:
    if not (rl := config.sections.rl):
        return None
    if not start:
        raise config.document.error(("rl",), "there is no teacher to tune")
    src, trg = data.merged.src, data.merged.trg
    own = rewards.resolve(config, ("rl", "reward"), rl, rl.reward)
    steps = None if rl.epochs else rl.steps or DEFAULT_STEPS
    tuning = msgspec.convert(config.values["rl"] | {"reward": own.weights, "steps": steps}, Tuning)
    return FineTuning(
        start=start,
        model=replace(start, role=roles.TUNED, task=f"{roles.TUNED.kind}-{src}-{trg}", suffix=""),
        settings=Settings(src, trg, config.sections.experiment.seed, tuning, own.function),
        prompts=Corpus(f"prompts-{src}-{trg}", src, trg) if data.given["prompts"] else data.merged,
        rewards=own,
    )
