"""The models and the code that a set of rewards needs, in RL or in distillation."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from mtgraph.checksums import FUNCTION_FOLDER
from mtgraph.config import registry
from mtgraph.config.locations import located
from mtgraph.config.reading.document import EntryError, KeyPath
from mtgraph.config.sections.rl import Rl
from mtgraph.config.sections.student import Distillation
from mtgraph.config.validated import Config
from mtgraph.plan import fetching
from mtgraph.plan.fetching import Fetch
from mtgraph.plan.spec import Input


@dataclass(frozen=True)
class Rewards:
    key: KeyPath  # of their weights in the config
    weights: dict[str, float]  # none is 0
    comet: Fetch | None
    encoder: Fetch | None
    models: dict[str, Input]  # by the name of the reward that reads each
    function: str | None
    function_files: dict[str, Path]  # the user's reward, and the modules beside it that it imports

    @property
    def modules(self) -> dict[str, str]:
        return {name: registry.REWARDS[name].module for name in self.weights}

    @property
    def read_glossary(self) -> bool:
        return "terms" in self.weights

    @property
    def toolchains(self) -> list[str]:
        return ["comet"] if self.comet else []


def resolve(
    config: Config, key: tuple[str, str], section: Rl | Distillation, written: Mapping[str, float]
) -> Rewards:
    weights = {name: weight for name, weight in written.items() if weight}
    experiment = config.sections.experiment
    comet = encoder = function = None
    models, files = {}, dict[str, Path]()
    if "comet" in weights:
        address = section.comet_model or registry.COMET_MODEL
        where = (key[0], "comet-model")
        comet = fetching.metric_model(config, where, address, registry.COMET_SOURCE)
        models["comet"] = comet.folder
    if weights.keys() & {"embedding", "learned"}:
        address, where = section.encoder or registry.ENCODER, (key[0], "encoder")
        encoder = fetching.metric_model(config, where, address, registry.ENCODER_SOURCE)
        models["embedding"] = encoder.folder
        models["learned"] = Input(f"reward-model-{experiment.src}-{experiment.trg}", "ranker")
    if "function" in weights:
        with config.document.reading(key[0], "function"):
            function, files = _function(section.function or "", config.base)
    used = {name: folder for name, folder in models.items() if name in weights}
    return Rewards(key, weights, comet, encoder, used, function, files)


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
