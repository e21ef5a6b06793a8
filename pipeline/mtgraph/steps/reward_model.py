"""Learns a reward model from preferences, and measures its accuracy on held-out ones."""

import torch

from mtgraph import digest
from mtgraph.config.settings.reward_model import Settings
from mtgraph.corpus.segments import Corpus, Pair, batched
from mtgraph.errors import DataError
from mtgraph.models import device
from mtgraph.steps.job import STATS, Job
from mtgraph.training.rl import preferences
from mtgraph.training.rl.reward_model import Encoder, RewardModel

_HELD_OUT_SHARE = 0.15
_FEWEST_SOURCES = 10
_PAIRS_AT_ONCE = 512


def run(settings: Settings, job: Job) -> None:
    encoder = Encoder(job.inputs / "encoder", str(device.claim(job.threads, job.gpus)))
    train, held_out = _split(settings, job)
    sources = {source: number for number, source in enumerate(dict.fromkeys(s for s, _ in train))}
    if len(sources) < _FEWEST_SOURCES or not held_out:
        raise DataError(
            f"too few preferences: {len(train) // 2} to learn from, on {len(sources)} sources, "
            f"and {len(held_out) // 2} held out"
        )

    pairs = train + held_out
    batches = job.tracked("encoding", batched(pairs, _PAIRS_AT_ONCE), len(pairs))
    features = torch.cat([encoder.features(batch) for batch in batches])
    margins, learned = features[::2] - features[1::2], len(train) // 2
    groups = torch.tensor([sources[source] for source, _ in train[::2]])
    weights, cross_validated = preferences.fit(margins[:learned], groups)
    model = RewardModel(encoder, weights, features[: len(train)].mean(dim=0))
    model.save(job.inputs / "encoder", job.outputs / "ranker")

    lengths = torch.tensor([float(len(translation)) for _, translation in held_out])
    accuracies = {
        "accuracy": preferences.accuracy(margins[learned:] @ weights),
        "shorter-wins": preferences.accuracy(lengths[1::2] - lengths[::2]),
        "embedding": preferences.accuracy(margins[learned:, 0]),
    }
    told = ", ".join(f"{name} {share:.1%}" for name, share in accuracies.items())
    luck = 0.5 + (len(held_out) / 2) ** -0.5  # two standard errors above tossing a coin
    to_beat = max(luck, accuracies["shorter-wins"], accuracies["embedding"])
    message = f"on {len(held_out) // 2:,} held-out preferences: {told}"
    if accuracies["accuracy"] > to_beat:
        job.events.note(message)
    else:
        job.events.warning(f"{message}; a baseline or luck could do as well")
    counts = {"preferences": learned, "held-out": len(held_out) // 2}
    job.write_json(STATS, counts | accuracies | {"cross-validated": cross_validated})


def _split(settings: Settings, job: Job) -> tuple[list[Pair], list[Pair]]:
    """Split into training and held-out pairs by source. Each chosen pair precedes its rival."""
    train: list[Pair] = []
    held_out: list[Pair] = []
    for folder, is_held_out in zip(job.numbered("preferences"), settings.held_out, strict=True):
        (held_out if is_held_out else train).extend(Corpus.at(folder, settings))
    if not held_out:
        draws = (
            int(digest.of_value([settings.seed, source])[:8], 16) / 16**8 for source, _ in train
        )
        held_out = [pair for pair, draw in zip(train, draws, strict=True) if draw < _HELD_OUT_SHARE]
    taken = {source for source, _ in held_out}
    return [pair for pair in train if pair[0] not in taken], held_out
