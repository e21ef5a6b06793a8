"""Joins the training sets, and puts the validation and test sets beside the result.

Corrections come last in the corpus, and count as one more set in `sizes.json`.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from mtgraph.config.settings.merge import Settings
from mtgraph.corpus.frames import frame_of, read_frames, write_frames
from mtgraph.corpus.segments import Corpus, read_segments, segment_writer
from mtgraph.errors import DataError
from mtgraph.filters import reasons
from mtgraph.filters.corrections import Corrections
from mtgraph.filters.counts import LOSSES, FilterCounts
from mtgraph.filters.deduplicate import DeduplicationTable, Status
from mtgraph.filters.held_out import HeldOutCandidates
from mtgraph.filters.language_id import language_mismatch
from mtgraph.steps.job import STATS, Job
from mtgraph.text.normalize import normalize_pairs
from mtgraph.text.wording import counted

_FEW_HELD_OUT = 100


def run(settings: Settings, job: Job) -> None:
    folders = job.numbered("train")
    set_sizes = [Corpus.at(folder, settings).count() for folder in folders]
    table = DeduplicationTable(sum(set_sizes))
    if folders and not sum(set_sizes):
        losses = (Counter(job.read_json(path)) for path in sorted(job.inputs.rglob(LOSSES)))
        earlier = FilterCounts(0, dict(sum(losses, Counter[str]())))
        raise DataError(f"no training pair is left: the filters {earlier.describe()}")

    candidates = _held_out_candidates(settings, job)
    corrections = _corrections(settings, job)
    devtests, tests = (
        _evaluation_sets(role, candidates, corrections, settings, job)
        for role in ("devtest", "test")
    )
    devtest = pl.concat([frame_of([]), *devtests])
    reserved = pl.concat([devtest, *tests])
    if (most := settings.max_devtest_pairs) and devtest.height > most:
        devtest = devtest.sample(most, seed=settings.seed)
    write_frames(Corpus.at(job.outputs, settings, "devtest"), [devtest])
    for index, test in enumerate(tests):
        write_frames(Corpus.at(job.outputs, settings, f"test-{index}"), [test])

    scored = job.tracked("finding duplicates", _with_scores(folders, settings), len(table.statuses))
    table.fill(scored, reserved, settings.deduplicate == "near", corrections.to_learn)
    table.deduplicate()
    if settings.max_pairs:
        table.subsample(settings.max_pairs, settings.seed)
    frames = job.tracked("merging", _frames(folders, settings), len(table.statuses))
    last = [corrections.to_learn] if corrections.pairs.height else []
    merged = itertools.chain(table.kept_pairs(frames), last)
    kept = write_frames(Corpus.at(job.outputs, settings), merged)

    counts = FilterCounts(kept, table.dropped_by_reason())
    if folders and not kept:
        raise DataError(f"no training pair is left: merging {counts.describe()}")
    sizes = {"devtest": devtest.height, "test": [test.height for test in tests]}
    stats = counts.stats() | sizes
    if last:
        write_frames(Corpus.at(job.outputs, settings, "corrections"), [corrections.pairs])
        replaced = counts.dropped.get(Status.CORRECTED.reason, 0)
        stats["corrections"] = {"pairs": corrections.pairs.height, "replaced": replaced}
    job.write_json(STATS, stats)
    job.write_json("sizes.json", table.kept_by_dataset(set_sizes) + [each.height for each in last])
    for folder, batches in zip(folders, table.reasons_by_dataset(set_sizes), strict=True):
        with segment_writer(job.outputs / reasons.of_training_set(int(folder.name))) as write:
            for batch in batches:
                write(batch)


def _corrections(settings: Settings, job: Job) -> Corrections:
    folders = job.numbered("corrections")
    given = (pair for folder in folders for pair in Corpus.at(folder, settings))
    found = Corrections.of(given, settings)
    if not folders:
        return found
    if found.pairs.is_empty():
        raise DataError("datasets.corrections: every pair lacks its source or its translation")
    if found.empty:
        job.events.warning(f"left out {counted(found.empty, 'correction')} with an empty side")
    if found.unaligned:
        job.events.warning(
            f"{counted(found.unaligned, 'correction')} cannot be reproduced: models translate "
            "sentence by sentence, so a source of several needs as many in its translation"
        )
    if found.overruled:
        overruled = counted(found.overruled, "correction")
        job.events.note(f"left out {overruled} whose source is corrected again further on")
    if problem := language_mismatch(found.pairs, settings):
        job.events.warning(f"datasets.corrections: {problem}")
    return found


def _held_out_candidates(settings: Settings, job: Job) -> HeldOutCandidates | None:
    if not settings.held_out:
        return None
    candidates = HeldOutCandidates(settings.held_out.seed, settings.held_out.max_pairs)
    for pairs in job.tracked("holding out", _frames(job.numbered("held-out-from"), settings)):
        candidates.offer(pairs)
    return candidates


def _evaluation_sets(
    role: str,
    candidates: HeldOutCandidates | None,
    corrections: Corrections,
    settings: Settings,
    job: Job,
) -> list[pl.DataFrame]:
    """Return the sets of this role. Only those that the config gives keep corrected sources."""
    if folders := job.numbered(role):
        given = [normalize_pairs(frame_of(Corpus.at(folder, settings))) for folder in folders]
        for index, pairs in enumerate(given):
            if problem := language_mismatch(pairs, settings):
                job.events.warning(f"datasets.{role}[{index}]: {problem}")
        return given

    if folders := job.numbered(f"earlier-{role}"):
        earlier = (frame_of(Corpus.at(folder, settings)) for folder in folders)
        left = list(map(corrections.without_their_sources, earlier))
        if any(pairs.is_empty() for pairs in left):
            raise DataError(
                f"the earlier model has a {role} set with no sentence that is not corrected; "
                f"give datasets.{role}"
            )
        return left

    if not (candidates and settings.held_out):  # there is no training data either
        return []
    held_out = corrections.without_their_sources(candidates.take(role, settings.held_out.share))
    if held_out.is_empty():
        raise DataError(f"too few clean pairs to hold any out; add data, or give datasets.{role}")
    if held_out.height < _FEW_HELD_OUT:
        job.events.warning(
            f"the held-out {role} set has only {held_out.height} pairs, so its scores say little; "
            f"raise experiment.held-out.share, or give datasets.{role}"
        )
    return [held_out]


def _frames(folders: Iterable[Path], settings: Settings) -> Iterator[pl.DataFrame]:
    for folder in folders:
        yield from read_frames(Corpus.at(folder, settings))


def _with_scores(folders: list[Path], settings: Settings) -> Iterator[pl.DataFrame]:
    if settings.replays:  # These pairs were scored, and chosen among, when they were first merged.
        yield from (frame.with_columns(score=1.0) for frame in _frames(folders, settings))
        return
    scores = itertools.chain.from_iterable(read_segments(f / "scores.zst") for f in folders)
    for frame in _frames(folders, settings):
        own = pl.Series(list(itertools.islice(scores, frame.height)))
        yield frame.with_columns(score=own.cast(pl.Float64))
