"""Training by Marian itself."""

import os
import shutil
import zipfile
from pathlib import Path
from typing import Any

import yaml

from mtgraph.corpus.segments import Corpus
from mtgraph.errors import MtgraphError
from mtgraph.models import marian_format, slots
from mtgraph.tools import marian
from mtgraph.training import marian_log
from mtgraph.training.engines.base import Course, Fitted
from mtgraph.training.tokens import TokenizedCorpus, tokenize_course

_MODEL = "model.npz"
_METRIC = "ce-mean-words"
_CHECKPOINTS = 20
_MOST_UPDATES_BETWEEN_CHECKPOINTS = 3000


def fit(course: Course) -> Fitted:
    folder = course.scratch / "marian"
    _restore(course.checkpoint, folder)
    tokens, _ = tokenize_course(course)
    arguments = _arguments(course)
    options = _options(course, folder, tokens)
    _refuse_other_architectures(course, options, arguments)

    saving = False

    def on_line(line: str) -> None:
        nonlocal saving
        marian.echo(line)
        marian_log.report(line, course.events, len(tokens), course.recipe.epochs)
        if "Saving training checkpoint" in line:
            saving = True
        elif saving and " : Sen. " in line:  # it has gone back to training
            saving = False
            _keep(folder, course.checkpoint)

    marian.run(
        course.tool, "train", options, arguments=arguments, scratch=course.scratch, on_line=on_line
    )
    metric = arguments.get("valid-metrics", _METRIC).split()[0]
    if not (best := folder / f"{_MODEL}.best-{metric}.npz").exists():
        raise MtgraphError(f"Marian left no model that is best by {metric}; its output is above")
    progress = yaml.safe_load((folder / f"{_MODEL}.progress.yml").read_bytes())
    return Fitted(
        *marian_format.read(best),
        epochs=min(progress["epochs"], course.recipe.epochs),
        updates=progress["batches"],
        too_long=tokens.left_out,
        validation_cross_entropy=progress["validators"][_METRIC]["last-best"],
    )


def _arguments(course: Course) -> dict[str, str]:
    arguments = dict(course.marian_args)
    sizes = f"{len(course.vocabularies.src)} {len(course.vocabularies.trg)}"
    if arguments.pop("dim-vocabs", sizes) != sizes:
        course.events.note(f"dim-vocabs follows the vocabulary: {sizes}")
    if course.vocabularies.are_split:  # on the command line, where `task` cannot undo it
        arguments["tied-embeddings-all"] = "false"
    if "valid-metrics" in arguments and _METRIC not in arguments["valid-metrics"].split():
        arguments["valid-metrics"] += f" {_METRIC}"
    return arguments


def _options(course: Course, folder: Path, tokens: TokenizedCorpus) -> dict[str, Any]:
    recipe = course.recipe
    # Marian's batches are counted in target tokens, for each of its workers.
    updates = max(1, recipe.epochs * tokens.target_tokens // recipe.batch_tokens)
    warmup = max(1, round(recipe.warmup_share * updates))
    between_checkpoints = min(max(10, updates // _CHECKPOINTS), _MOST_UPDATES_BETWEEN_CHECKPOINTS)
    return {
        **marian_format.options_of(course.shape),
        **marian.hardware(course.threads, course.gpus),
        "train-sets": _as_text(course.train, course.scratch),
        "valid-sets": _as_text(course.validation, course.scratch),
        "model": str(folder / _MODEL),
        "vocabs": course.vocabularies.save(course.scratch),
        "tempdir": str(course.scratch),
        "seed": course.seed + 1,  # 0 would mean the clock
        "sync-sgd": True,
        "after": f"{recipe.epochs}e",
        "mini-batch-words": recipe.batch_tokens,
        "maxi-batch": 1000,
        "max-length": recipe.max_tokens,
        "cost-type": _METRIC,
        "label-smoothing": recipe.label_smoothing,
        "transformer-dropout": recipe.dropout,
        "optimizer-params": [0.9, 0.98, 1e-9],
        "clip-norm": 0,
        "learn-rate": recipe.learning_rate,
        "lr-warmup": str(warmup),
        "lr-decay-inv-sqrt": [str(warmup)],
        "lr-report": True,
        "disp-freq": str(min(50, between_checkpoints // 2)),
        "save-freq": str(between_checkpoints),
        "valid-freq": str(max(between_checkpoints, updates // recipe.epochs // 2)),
        "valid-metrics": [_METRIC],
        "valid-max-length": 1000,
        "early-stopping": 0,
        "quiet-translation": True,
        "keep-best": True,
        "overwrite": True,
    }


def _as_text(corpus: Corpus, folder: Path) -> list[str]:
    paths = [folder / side.stem for side in (corpus.src, corpus.trg)]
    with (
        paths[0].open("w", encoding="utf-8") as sources,
        paths[1].open("w", encoding="utf-8") as targets,
    ):
        for src, trg in slots.mask_pairs(corpus):
            print(src, file=sources)
            print(trg, file=targets)
    return list(map(str, paths))


def _refuse_other_architectures(
    course: Course, options: dict[str, Any], arguments: dict[str, str]
) -> None:
    """Before training, not after it. Only Marian knows what an option such as `task` stands for."""
    if arguments:
        lines: list[str] = []
        asking = arguments | {"dump-config": "expand"}
        try:
            marian.run(
                course.tool,
                "train",
                options,
                arguments=asking,
                scratch=course.scratch,
                on_line=lines.append,
            )
        except MtgraphError:
            problem = next((line for line in lines if "rror" in line), "".join(lines[-1:]))
            raise MtgraphError(f"Marian refuses marian-args.training-teacher: {problem}") from None
        marian_format.architecture_of(yaml.safe_load("\n".join(lines)))


def _keep(folder: Path, checkpoint: Path) -> None:
    """Marian overwrites its checkpoint in place. A kill must find a whole copy."""
    draft = checkpoint / "draft"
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
