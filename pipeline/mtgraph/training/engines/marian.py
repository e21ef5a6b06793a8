import dataclasses
import functools
import json
import math
import os
import random
import shutil
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from mtgraph.errors import MtgraphError
from mtgraph.models.formats import marian_format
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.tools import marian
from mtgraph.training.data.alignments import UNALIGNED
from mtgraph.training.data.tokens import TokenizedCorpus
from mtgraph.training.engines import marian_log
from mtgraph.training.engines.base import TrainingJob, TrainingResult
from mtgraph.training.engines.marian_log import METRICS

_MODEL = "model.npz"
_CURVE = "curve.json"
_CROSS_ENTROPY = METRICS["cross-entropy"]
_CHECKPOINTS = 20
_MOST_UPDATES_BETWEEN_CHECKPOINTS = 3000
_SAMPLED_PAIRS = 20_000  # of each part of the corpus, for the mean lengths
_MINI_BATCH = 64  # Marian's default, in pairs; with `mini-batch-words`, only the unit of a pool
_LEAST_MAXI_BATCH = 1000
_LEAST_UPDATES_IN_A_POOL = 100


def fit(job: TrainingJob) -> TrainingResult:
    folder, start, epochs = job.scratch / "marian", job.native_start(), job.recipe.epochs
    _restore(job.checkpoint, folder)
    tokens = job.data.training
    arguments = _arguments(job, start.vocabularies)
    options = _options(job, start, folder, tokens)
    train = functools.partial(marian.run, job.tool, "train", options, scratch=job.scratch)
    if arguments:
        _check_arguments(train, arguments, job)

    curve = json.loads((folder / _CURVE).read_bytes()) if (folder / _CURVE).exists() else []
    saving = False

    def on_line(line: str) -> None:
        nonlocal saving
        marian.echo(line)
        if "Saving training checkpoint" in line:
            saving = True
        elif saving and " : Sen. " in line:  # it has gone back to training
            saving = False
            (folder / _CURVE).write_text(json.dumps(curve))
            _keep(folder, job.checkpoint)
        if point := marian_log.report(line, job.events, tokens.epoch_pairs, epochs):
            curve.append(point)

    train(arguments=arguments, on_line=on_line)
    metric = METRICS[job.settings.best_model]
    if not (best := folder / f"{_MODEL}.best-{metric}.npz").exists():
        raise MtgraphError(f"Marian left no model that is best by {metric}; its output is above")
    shape, weights = marian_format.read(best)
    dataclasses.replace(start, architecture=shape, weights=weights, memory={}).save(job.output)
    progress = yaml.safe_load((folder / f"{_MODEL}.progress.yml").read_bytes())
    validators = progress["validators"]
    return TrainingResult(
        parameters=sum(weight.size for weight in weights.values()),
        pairs=tokens.epoch_pairs,
        too_long=tokens.too_long,
        epochs=min(progress["epochs"], epochs),
        updates=progress["batches"],
        ended_by="epochs" if progress["epochs"] > epochs else "marian",
        best={ours: validators[m]["last-best"] for ours, m in METRICS.items() if m in validators},
        curve=curve,
    )


def _metrics(job: TrainingJob, asked: list[str]) -> list[str]:
    """List the validation metrics, the user's first, since Marian stops early by the first."""
    return list(dict.fromkeys([*asked, METRICS[job.settings.best_model], _CROSS_ENTROPY]))


def _arguments(job: TrainingJob, vocabularies: Vocabularies) -> dict[str, str]:
    arguments = dict(job.settings.marian_args)
    sizes = f"{len(vocabularies.src)} {len(vocabularies.trg)}"
    if arguments.pop("dim-vocabs", sizes) != sizes:
        job.events.note(f"dim-vocabs follows the vocabulary: {sizes}")
    if vocabularies.are_split:  # on the command line, where `task` cannot undo it
        arguments["tied-embeddings-all"] = "false"
    if asked := arguments.get("valid-metrics"):
        arguments["valid-metrics"] = " ".join(_metrics(job, asked.split()))
    return arguments


def _options(
    job: TrainingJob, start: StoredModel, folder: Path, tokens: TokenizedCorpus
) -> dict[str, Any]:
    recipe, scratch, pieces = job.recipe, job.scratch, start.vocabularies
    source_length, longer_length = _mean_lengths(tokens)
    update_pairs = recipe.batch_tokens * recipe.accumulation / longer_length
    updates = max(1, int(recipe.epochs * tokens.epoch_pairs / update_pairs))
    warmup = max(1, round(recipe.warmup_share * updates))
    between_checkpoints = min(max(10, updates // _CHECKPOINTS), _MOST_UPDATES_BETWEEN_CHECKPOINTS)
    between_validations = max(between_checkpoints, updates // recipe.epochs // 2)
    pretrained = {}
    if start.weights and not (folder / _MODEL).exists():
        marian_format.write(start.architecture, start.weights, scratch / _MODEL)
        pretrained["pretrained-model"] = str(scratch / _MODEL)
    return {
        **marian_format.options_of(start.architecture),
        **marian.hardware(job.threads, job.gpus),
        **pretrained,
        **_guidance(job, pieces),
        "train-sets": _as_text(tokens, job, pieces),
        "valid-sets": _as_text(job.data.validation, job, pieces),
        "model": str(folder / _MODEL),
        "vocabs": pieces.save(scratch),
        "tempdir": str(scratch),
        "seed": job.settings.seed + 1,  # 0 would mean the clock
        "sync-sgd": True,
        "after": f"{recipe.epochs}e",
        # Marian reads a whole update as one batch, counted in source tokens, and then splits it
        # into `optimizer-delay` passes for each device (graph_group_sync.cpp, tryGetSubBatches).
        "mini-batch-words": max(1, round(update_pairs * source_length)),
        "optimizer-delay": recipe.accumulation,
        # What is left of each pool of sorted pairs makes a short update, so a pool must hold many.
        "maxi-batch": max(
            _LEAST_MAXI_BATCH, math.ceil(_LEAST_UPDATES_IN_A_POOL * update_pairs / _MINI_BATCH)
        ),
        "max-length": recipe.max_tokens,
        "cost-type": _CROSS_ENTROPY,
        "label-smoothing": recipe.label_smoothing,
        "transformer-dropout": recipe.dropout,
        "optimizer-params": [0.9, 0.98, 1e-9, recipe.weight_decay],
        "clip-norm": recipe.gradient_clip,
        "exponential-smoothing": recipe.averaging and 1 - recipe.averaging,
        "learn-rate": recipe.learning_rate,
        "lr-warmup": str(warmup),
        "lr-decay-inv-sqrt": [str(warmup)],
        "lr-report": True,
        "disp-freq": str(min(50, between_checkpoints // 2)),
        "save-freq": str(between_checkpoints),
        "valid-freq": str(min(recipe.validate_every, between_validations)),
        "valid-metrics": _metrics(job, []),
        "valid-max-length": 1000,
        "beam-size": 1,
        "early-stopping": recipe.patience,
        "quiet-translation": True,
        "keep-best": True,
        "overwrite": True,
    }


def _mean_lengths(tokens: TokenizedCorpus) -> tuple[float, float]:
    """Returns the mean length over an epoch of a pair's source, and of its longer side.

    Marian sizes its batches by the first, while `batch-tokens` counts the second.
    """
    source = longer = 0.0
    for part in tokens.parts:
        if part.pairs:
            step = math.ceil(part.pairs / _SAMPLED_PAIRS)
            lengths = tokens.lengths(np.arange(part.start, part.start + part.pairs, step))
            share = part.draws / tokens.epoch_pairs
            source += share * float(lengths[0].mean())
            longer += share * float(lengths.max(axis=0).mean())
    tokens.unmap()
    return source, longer


def _as_text(tokens: TokenizedCorpus, job: TrainingJob, pieces: Vocabularies) -> list[str]:
    paths = [job.scratch / f"{tokens.folder.name}.{side}" for side in ("src", "trg")]
    with (
        paths[0].open("w", encoding="utf-8") as sources,
        paths[1].open("w", encoding="utf-8") as targets,
    ):
        for row, times in _repeats(tokens, job.settings.seed):
            src, trg = tokens.pair(row)
            sources.write(f"{pieces.src.text_of(src.tolist())}\n" * times)
            targets.write(f"{pieces.trg.text_of(trg.tolist())}\n" * times)
    tokens.unmap()
    return list(map(str, paths))


def _repeats(tokens: TokenizedCorpus, seed: int) -> Iterator[tuple[int, int]]:
    """Yield each row and how often it is written, since Marian has no weights for sampling."""
    generator = random.Random(seed)
    for part in tokens.parts:
        for row in range(part.start, part.start + part.pairs):
            yield row, int(part.weight + generator.random())


def _guidance(job: TrainingJob, pieces: Vocabularies) -> dict[str, Any]:
    """Write the links of each training line as SOURCE-TARGET, and return the options for them."""
    if not job.alignments:
        return {}
    tokens, path = job.data.training, job.scratch / "training.links"
    with path.open("w", encoding="utf-8") as file:
        for row, times in _repeats(tokens, job.settings.seed):
            src, trg = (ids.tolist() for ids in tokens.pair(row))
            links = job.alignments.of_pair(row)[:-1].tolist()  # Marian links the two ends itself
            # Marian cuts the text anew, and does not check that a link lies within the line.
            if not (pieces.src.round_trips(src) and pieces.trg.round_trips(trg)):
                links = []
            line = " ".join(f"{s}-{t}" for t, s in enumerate(links) if s != UNALIGNED)
            file.write(f"{line}\n" * times)
    tokens.unmap()
    job.alignments.unmap()
    return {
        "guided-alignment": str(path),
        "guided-alignment-cost": "ce",
        "guided-alignment-weight": job.recipe.guided_alignment,
    }


def _check_arguments(
    train: Callable[..., None], arguments: dict[str, str], job: TrainingJob
) -> None:
    """Refuses, before training, an architecture that mtgraph cannot hold.

    It asks Marian, which alone knows what an option such as `task` stands for.
    """
    lines: list[str] = []
    try:
        train(arguments=arguments | {"dump-config": "expand"}, on_line=lines.append)
    except MtgraphError:
        problem = next((line for line in lines if "rror" in line), "".join(lines[-1:]))
        key = f"marian-args.training-{job.settings.section}"
        raise MtgraphError(f"Marian refuses {key}: {problem}") from None
    expanded = yaml.safe_load("\n".join(lines))
    marian_format.architecture_of(expanded)
    if expanded.get("mini-batch-fit"):
        job.events.note(
            "marian-args turns on mini-batch-fit, so Marian's workspace decides the size "
            "of a batch, and batch-tokens does not"
        )


def _keep(folder: Path, checkpoint: Path) -> None:
    """Archive Marian's checkpoint, which it overwrites in place, so a kill leaves a whole one."""
    draft = checkpoint / "marian.draft"
    with zipfile.ZipFile(draft, "w") as archive:
        before = _stamps(folder)
        for name in before:
            archive.write(folder / name, name)
        undisturbed = before == _stamps(folder)
    if undisturbed:
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(checkpoint / "marian.zip")


def _stamps(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_mtime_ns for path in folder.iterdir() if path.is_file()}


def _restore(checkpoint: Path, folder: Path) -> None:
    folder.mkdir()
    if (kept := checkpoint / "marian.zip").exists():
        shutil.unpack_archive(kept, folder)
