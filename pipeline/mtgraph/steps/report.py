"""Gathers what the other tasks have counted and measured into a page and a summary."""

import shutil
from pathlib import Path

import msgspec

from mtgraph.config.settings.gate import VERDICT
from mtgraph.config.settings.report import Settings
from mtgraph.corpus.segments import Corpus
from mtgraph.metrics import gate
from mtgraph.metrics.measured import Measured
from mtgraph.report import markdown, page
from mtgraph.report.content import Content, System, TestSet, TrainingSet
from mtgraph.steps.job import RUN_RECORD, STATS, Job


def run(settings: Settings, job: Job) -> None:
    verdict, has_ranker = None, (job.inputs / "reward-model").exists()
    if (path := job.inputs / VERDICT).exists():
        verdict = msgspec.json.decode(path.read_bytes(), type=gate.Verdict)
        shutil.copyfile(path, job.outputs / VERDICT)
    content = Content(
        record=job.read_json(RUN_RECORD),
        src=settings.src,
        trg=settings.trg,
        training_sets=[_training_set(*each, job) for each in enumerate(settings.training_sets)],
        merge=job.read_json(f"merge/{STATS}"),
        models={model: job.read_json(f"{model}/{STATS}") for model in settings.models},
        reward_model=job.read_json(f"reward-model/{STATS}") if has_ranker else None,
        test_sets=[_test_set(index, settings, job) for index in range(len(settings.test_sets))],
        gate=verdict,
        reused=settings.reused,
    )
    texts = {
        "report.html": page.render(content),
        "summary.md": markdown.render("summary.md", content),
        "model-card.md": markdown.render("model-card.md", content),
    }
    for name, text in texts.items():
        (job.outputs / name).write_text(text, encoding="utf-8")


def _training_set(index: int, name: str, job: Job) -> TrainingSet:
    kinds = ("dataset", "clean", "bicleaner")
    return TrainingSet(name, *(job.read_json(f"{kind}/{index}/{STATS}") for kind in kinds))


def _test_set(index: int, settings: Settings, job: Job) -> TestSet:
    def system(name: str, folder: Path) -> System:
        lines = (folder / "hypotheses.txt").read_text(encoding="utf-8").split("\n")[:-1]
        return System(name, lines, Measured.load(folder), job.read_json(folder / "metrics.json"))

    naive = sorted((job.inputs / f"lookup/{index}/systems").iterdir(), reverse=True)
    return TestSet(
        name=settings.test_sets[index],
        pairs=list(Corpus.at(job.inputs / "merge", settings, f"test-{index}")),
        models=[system(model, job.inputs / model / str(index)) for model in settings.models],
        naive=[system(folder.name, folder) for folder in naive],
        closeness=job.read_json(f"lookup/{index}/closeness.json"),
    )
