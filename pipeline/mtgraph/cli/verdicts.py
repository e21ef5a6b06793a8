"""The closing words of a run: the gate's verdict, and what to do with the model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec

from mtgraph.config.measures import METRICS
from mtgraph.config.roles import STUDENT_KINDS, TEACHER, TUNED, WITH_MEMORY
from mtgraph.history.results import Results
from mtgraph.text.wording import counted, set_name, what_to_try

if TYPE_CHECKING:
    from mtgraph.metrics.gate import Verdict

Line = tuple[str, str | None]  # its text, and the state whose style it has

_WITHOUT_MEMORY = (TEACHER.kind, TUNED.kind)


def judgement(results: Results) -> Iterator[Line]:
    for name, why in results.rejected.items():
        yield (
            f"\n{name} was rejected by its guards, so it has no scores of its own; {why}",
            "warning",
        )
    yield from _of_corrections(results)
    yield from _of_memory(results)
    if results.gate:
        from mtgraph.metrics.gate import Verdict

        yield from _of_gate(msgspec.json.decode(results.gate.read_bytes(), type=Verdict))
    for row, copying in results.worse_than_copying:
        scores = " against ".join(map(METRICS["chrf"].shown, (row["chrf"]["score"], copying)))
        where = set_name(row["dataset"], row["dataset-id"])
        yield (
            f"\nwarning: {row['model']} is worse than copying the source on {where}: chrF {scores}",
            "warning",
        )
    if results.worse_than_copying:
        yield what_to_try(results.worse_than_copying[0][0]["model"] in STUDENT_KINDS), None


def reservation(results: Results) -> str | None:
    """Return why the best model is not one to translate with, if it is not."""
    own = [row for row in results.scores_of_best if row.get("dataset-id") in results.copying]
    if own and len(own) == len(results.worse_than_copying):
        return "is not fit to use"
    return "did not pass the gate" if results.passed is False else None


def _of_corrections(results: Results) -> Iterator[Line]:
    kept = {r.model: r for r in results.reproductions if r.model not in results.rejected}
    if not (results.best_model and (best := kept.pop(results.best_model[0], None))):
        return
    share = f"{best.reproduced:,} of {counted(best.corrections, 'correction')}"
    others = "".join(f"; {name} reproduces {each.reproduced:,}" for name, each in kept.items())
    yield f"\n{best.model} reproduces {share}{others}", "warning" if best.falls_short else None
    if best.falls_short:
        yield "  The report lists the rest. To learn more of them, raise corrections.repeats.", None


def _of_memory(results: Results) -> Iterator[Line]:
    others = [row for row in results.scores_of_best_variant if row["model"] in _WITHOUT_MEMORY]
    for own in (row for row in results.scores_of_best if row["model"] == WITH_MEMORY.kind):
        scores = [row["chrf"]["score"] for row in others if row["dataset"] == own["dataset"]]
        if scores and own["chrf"]["score"] < min(scores):
            where = set_name(own["dataset"], own.get("dataset-id"))
            yield f"\nwarning: the memory lowers chrF on {where}; remove that section", "warning"


def _of_gate(verdict: "Verdict") -> Iterator[Line]:
    word, style = ("passed", "done") if verdict.passed else ("failed", "failed")
    alone = "" if verdict.has_baseline else ", with no baseline to compare it with"
    why = ", for lack of evidence: add test sentences" if verdict.lacks_evidence else ""
    yield f"\n{verdict.model} {word} the gate{alone}{why}", style
    for check in verdict.failures:
        identity = f" (set {check.dataset_id})" if check.dataset_id else ""
        yield f"  {check.dataset}: {check.finding}{identity}", None
    for check in verdict.excused:
        yield f"  note: {set_name(check.dataset, check.dataset_id)}: {check.finding}", None
    for caution in verdict.cautions:
        yield f"  note: {caution}", None
