"""The user's own function: `(sources, translations, references)` to a number for each."""

import contextlib
import sys
import traceback
from collections.abc import Iterator, Sequence
from importlib import util
from pathlib import Path

from mtgraph.errors import MtgraphError
from mtgraph.training.rl.rewards.base import Hypothesis, Reward, RewardContext


def create(context: RewardContext) -> Reward:
    folder = context.inputs / "function"  # holds only the files that were hashed
    file_name, _, name = str(context.settings.function).rpartition(":")
    sys.path.append(str(folder))
    spec = util.spec_from_file_location("reward_function", folder / file_name)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    with _explained(folder):
        spec.loader.exec_module(module)
        function = getattr(module, name)

    def reward(hypotheses: Sequence[Hypothesis]) -> list[float]:
        fields = ("source", "translation", "reference")
        with _explained(folder):
            return list(
                map(float, function(*([getattr(a, f) for a in hypotheses] for f in fields)))
            )

    return reward


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(folder)]
        where = "the reward function"
        if own:
            where += f": {Path(own[-1].filename).relative_to(folder)}:{own[-1].lineno}"
        raise MtgraphError(f"{where}: {type(error).__name__}: {error}") from None
