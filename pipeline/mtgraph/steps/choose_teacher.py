"""Passes on the teacher of the ensemble that did best on validation."""

import shutil

from mtgraph.config.settings.choose_teacher import Settings
from mtgraph.steps.job import STATS, Job
from mtgraph.training.criterion import signed_score


def run(settings: Settings, job: Job) -> None:
    stats = {name: job.read_json(f"{name}/{STATS}") for name in settings.teachers}
    criterion = stats[settings.teachers[0]]["best-model"]
    scores = {name: own[f"validation-{criterion}"] for name, own in stats.items()}
    chosen = max(scores, key=lambda name: signed_score(criterion, scores[name]))
    shutil.copytree(job.inputs / chosen / "model", job.outputs / "model")
    job.events.note(f"{chosen} has the best {criterion} on validation, {scores[chosen]}")
    job.write_json(STATS, {"chosen": chosen, "best-model": criterion, "scores": scores})
