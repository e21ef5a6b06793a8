"""Fine-tuning by reinforcement learning: its prompts, its rewards, and what those need."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mtgraph.checksums import FUNCTION_FOLDER
from mtgraph.config import registry, roles
from mtgraph.config.locations import located
from mtgraph.config.reading.document import EntryError
from mtgraph.config.sections.datasets import PreferencesEntry
from mtgraph.config.sections.rl import DEFAULT_STEPS, Tuning
from mtgraph.config.settings.rl_finetune import Settings
from mtgraph.config.validated import Config
from mtgraph.plan import fetching
from mtgraph.plan.data import Data
from mtgraph.plan.fetching import Fetch
from mtgraph.plan.references import Corpus, Model
from mtgraph.plan.spec import Input


@dataclass(frozen=True)
class FineTuning:
    """The task of the `rl-finetune` kind."""

    start: Model
    model: Model
    settings: Settings
    prompts: Corpus
    modules: dict[str, str]
    comet: Fetch | None
    encoder: Fetch | None
    reward_models: dict[str, Input]  # by the name of the reward that reads each
    function_files: dict[str, Path]  # the user's reward, and the modules beside it that it imports
    held_out_preferences: list[bool]  # for each set of them

    @property
    def toolchains(self) -> list[str]:
        return ["comet"] if self.comet else []


def resolve(config: Config, data: Data, start: Model) -> FineTuning | None:
    if not (rl := config.sections.rl):
        return None
    src, trg = data.merged.src, data.merged.trg
    weights = {name: weight for name, weight in rl.reward.items() if weight}
    comet = encoder = function = None
    reward_models, files = {}, dict[str, Path]()
    if "comet" in weights:
        written = rl.comet_model or registry.COMET_MODEL
        comet = fetching.metric_model(config, ("rl", "comet-model"), written, registry.COMET_SOURCE)
        reward_models["comet"] = comet.folder
    if weights.keys() & {"embedding", "learned"}:
        written = rl.encoder or registry.ENCODER
        encoder = fetching.metric_model(config, ("rl", "encoder"), written, registry.ENCODER_SOURCE)
        reward_models["embedding"] = encoder.folder
        reward_models["learned"] = Input(f"reward-model-{src}-{trg}", "ranker")
    if "function" in weights:
        with config.document.reading("rl", "function"):
            function, files = _function(rl.function or "", config.base)

    steps = None if rl.epochs else rl.steps or DEFAULT_STEPS
    tuning = msgspec.convert(config.values["rl"] | {"reward": weights, "steps": steps}, Tuning)
    modules = {name: registry.REWARDS[name].module for name in weights}
    entries = [dataset.entry for dataset in data.datasets]
    return FineTuning(
        start=start,
        model=Model(roles.TUNED, f"{roles.TUNED.kind}-{src}-{trg}", start.family_name),
        settings=Settings(src, trg, config.sections.experiment.seed, tuning, function),
        prompts=Corpus(f"prompts-{src}-{trg}", src, trg) if data.given["prompts"] else data.merged,
        modules=modules | {"network": start.family.network},
        comet=comet,
        encoder=encoder,
        reward_models={name: folder for name, folder in reward_models.items() if name in weights},
        function_files=files,
        held_out_preferences=[e.held_out for e in entries if isinstance(e, PreferencesEntry)],
    )


def _function(written: str, base: Path) -> tuple[str, dict[str, Path]]:
    """Return `FILE:NAME` without the folder, and the files by their names among the inputs."""
    file, _, name = written.rpartition(":")
    if not (file.endswith(".py") and name.isidentifier()):
        raise EntryError("expected FILE.py:NAME, such as rewards.py:formality")
    path = located(file, base)
    found, pending = set(), [path]
    while pending:
        if (module := pending.pop()) not in found:
            found.add(module)
            pending += _imported_from(path.parent, module)
    files = {f"{FUNCTION_FOLDER}/{file.relative_to(path.parent)}": file for file in sorted(found)}
    return f"{path.name}:{name}", files


def _imported_from(folder: Path, module: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(module.read_bytes(), module)
    except OSError as error:
        raise EntryError(f"cannot read {module}: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        raise EntryError(f"{module}:{getattr(error, 'lineno', 1)}: {error.args[0]}") from None
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names = [node.module]
        for top in (name.partition(".")[0] for name in names):
            yield from [*folder.glob(f"{top}.py"), *folder.glob(f"{top}/**/*.py")]
