"""Joins what the student learns: the teacher's chosen translations, and pairs that were given.

Corrections come last in the corpus, and count as the second set in `sizes.json`.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from mtgraph.config.settings.choose_translations import CHOSEN, REWARDS
from mtgraph.config.settings.merge_distilled import Settings
from mtgraph.corpus import shards
from mtgraph.corpus.frames import frame_of
from mtgraph.corpus.segments import Corpus, Pair, batched, count_segments, read_segments
from mtgraph.errors import DataError
from mtgraph.filters import known_sentences, worst_translations
from mtgraph.filters.corrections import Corrections
from mtgraph.filters.outcomes import KEPT, Outcomes
from mtgraph.metrics.faults import FAULTS, fault_of
from mtgraph.metrics.measures.wrong_language import in_another_language
from mtgraph.steps.job import STATS, Job
from mtgraph.steps.merge_mono import reserved
from mtgraph.text.normalize import normalize_pairs
from mtgraph.training.rl.choosing import NO_TRANSLATION

_FAULTS = (NO_TRANSLATION, *FAULTS)
_REASONS = (
    *_FAULTS,
    *worst_translations.REASONS,
    "wrong-language",
    "in-validation-or-test",
    "corrected",
)
_MOST_HELD_OUT = 1000
_LEAST_STRIDE = 20  # At most every twentieth pair is held out.

_Judged = Iterator[tuple[Pair, str]]


def run(settings: Settings, job: Job) -> None:
    given = Corpus.at(job.inputs, settings, "corrections")
    corrections: list[Pair] = Corrections.of(
        given if given.src.exists() else [], settings
    ).to_learn.rows()
    texts = sorted((job.inputs / "texts").glob("*"))
    corpora = [Corpus.at(folder, settings) for folder in job.numbered("given")]
    total = sum(count_segments(text / "source.zst") for text in texts) + sum(
        map(Corpus.count, corpora)
    )
    judged = itertools.chain(
        *(_of_teacher(text, settings) for text in texts), *map(_as_given, corpora)
    )

    outcomes, held_out = Outcomes(_REASONS), list[Pair]()
    kept = outcomes.kept(_checked(judged, corrections, total, settings, job))
    if settings.holds_out:
        kept = _holding_out(kept, max(_LEAST_STRIDE, total // _MOST_HELD_OUT), held_out)
    written = Corpus.at(job.outputs, settings).write(itertools.chain(kept, corrections))
    counts, advice = outcomes.counts, "the report shows some of them"
    if not counts.kept:
        raise DataError(f"the student has no pair left to learn: checking {counts.describe()}")
    if settings.holds_out:
        if not held_out:
            raise DataError("too few distilled pairs to hold any out; give datasets.devtest")
        Corpus.at(job.outputs, settings, "devtest").write(held_out)
    if counts.is_heavy_loss:
        job.events.warning(f"checking the distilled pairs {counts.describe()}; {advice}")
    job.write_json("sizes.json", [written - len(corrections), len(corrections)])
    job.write_json(STATS, outcomes.stats() | {"held-out": len(held_out)} | _of_shards(job))


def _of_teacher(text: Path, settings: Settings) -> _Judged:
    def chosen() -> Iterator[tuple[Pair, str]]:
        folders = sorted((text / "shards").iterdir(), key=lambda path: int(path.name))
        translations, rewards = (
            shards.joined([read_segments(folder / name) for folder in folders])
            for name in (CHOSEN, REWARDS)
        )
        pairs = zip(read_segments(text / "source.zst"), translations, strict=True)
        return zip(pairs, rewards, strict=True)

    rewarded = ((pair, float(reward)) for pair, reward in chosen() if reward not in _FAULTS)
    limits = worst_translations.Limits.of(rewarded, settings.drop_worst)
    for pair, reward in chosen():
        yield pair, reward if reward in _FAULTS else limits.objection(pair, float(reward)) or KEPT


def _as_given(corpus: Corpus) -> _Judged:
    for batch in batched(corpus):
        for source, target in normalize_pairs(frame_of(batch)).iter_rows():
            yield (source, target), (fault_of(target, source) if source else "empty") or KEPT


def _checked(
    judged: _Judged, corrections: list[Pair], total: int, settings: Settings, job: Job
) -> _Judged:
    """Drop the pairs in another language, and those whose sentences must not be learned so."""
    taken = reserved(settings, job)
    corrected = np.unique(
        known_sentences.hashes_of((src for src, _ in corrections), len(corrections))
    )
    for batch in job.tracked("checking", batched(judged), total):
        sides = [[pair[side] for pair, _ in batch] for side in (0, 1)]
        sources, targets = (known_sentences.hashes_of(side, len(batch)) for side in sides)
        objections = {
            "in-validation-or-test": known_sentences.are_among(sources, taken)
            | known_sentences.are_among(targets, taken),
            "corrected": known_sentences.are_among(sources, corrected),
            "wrong-language": np.array(in_another_language(sides[1], settings.trg)),
        }
        for row, (pair, outcome) in enumerate(batch):
            found = (reason for reason, rows in objections.items() if rows[row])
            yield pair, next(found, KEPT) if outcome == KEPT else outcome


def _holding_out(pairs: Iterable[Pair], stride: int, held_out: list[Pair]) -> Iterator[Pair]:
    for number, pair in enumerate(pairs, 1):
        if number % stride or len(held_out) == _MOST_HELD_OUT:
            yield pair
        else:
            held_out.append(pair)


def _of_shards(job: Job) -> dict[str, object]:
    """Add up what the tasks that translated and chose have counted."""
    choosing, replies = Counter[str](), Counter[str]()
    for folder in job.inputs.glob("texts/*/shards/*"):
        choosing.update(job.read_json(folder / "choosing.json"))
        replies.update(job.read_json(folder / "translating.json")["dropped-replies"])
    return {
        "choosing": dict(sorted(choosing.items())),
        "dropped-replies": dict(sorted(replies.items())),
    }
