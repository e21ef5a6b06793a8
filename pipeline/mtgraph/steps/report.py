"""Gathers what the other tasks have counted and measured into a page and a summary."""

import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import msgspec

from mtgraph.config.settings import check_corrections, samples
from mtgraph.config.settings.check_corrections import Reproduction
from mtgraph.config.settings.choose_variant import RANKING, Ranking
from mtgraph.config.settings.gate import VERDICT
from mtgraph.config.settings.lineage import COMPARISON
from mtgraph.config.settings.report import ReportedModel, ReportedStudent, ReportedText, Settings
from mtgraph.corpus.segments import Corpus
from mtgraph.metrics import gate
from mtgraph.metrics.measured import Measured
from mtgraph.report import markdown, page, sentences
from mtgraph.report.content import (
    Content,
    Distilled,
    EarlierSet,
    Json,
    Model,
    MonolingualSet,
    MonolingualText,
    SyntheticPairs,
    System,
    TestSet,
    TrainingSet,
)
from mtgraph.steps.job import RUN_RECORD, STATS, Job
from mtgraph.training.selection import rejected_tunings

_NAIVE_TITLES = {"copy": "copying the source", "nearest": "nearest training pair"}


def run(settings: Settings, job: Job) -> None:
    verdict, has_reward_model = None, (job.inputs / "reward-model").exists()
    if (path := job.inputs / VERDICT).exists():
        verdict = msgspec.json.decode(path.read_bytes(), type=gate.Verdict)
        shutil.copyfile(path, job.outputs / VERDICT)
    models = [_model(model, settings, job) for model in settings.models]
    rejected = rejected_tunings({model.name: model.stats for model in models})
    scored = [model for model in models if model.name not in rejected]
    content = Content(
        record=job.read_json(RUN_RECORD),
        src=settings.src,
        trg=settings.trg,
        training_sets=[_training_set(*each, job) for each in enumerate(settings.training_sets)],
        searched=job.read_json(searched)
        if (searched := job.inputs / "nearest" / STATS).exists()
        else None,
        merge=job.read_json(f"merge/{STATS}"),
        monolingual=[_monolingual(text, job) for text in settings.monolingual],
        synthetic=[
            SyntheticPairs(each.model, each.pair, job.read_json(f"synthetic/{index}/{STATS}"))
            for index, each in enumerate(settings.synthetic)
        ],
        models=models,
        candidates=settings.candidates,
        reward_model=job.read_json(f"reward-model/{STATS}") if has_reward_model else None,
        test_sets=[
            _test_set(*each, scored, settings, job) for each in enumerate(settings.test_sets)
        ],
        earlier_sets=_earlier_sets(scored, job),
        rejected=rejected,
        reproductions={
            model.name: msgspec.convert(job.read_json(path), Reproduction)
            for model in scored
            if (path := job.inputs / model.name / check_corrections.RESULT).exists()
        },
        gate=verdict,
        reused=settings.reused,
        sweep=_ranking(job.inputs / RANKING),
        distilled=_distilled(settings.student, job) if settings.student else None,
    )
    texts = {
        "report.html": page.render(content),
        "summary.md": markdown.render("summary.md", content),
        "model-card.md": markdown.render("model-card.md", content),
    }
    for name, text in texts.items():
        (job.outputs / name).write_text(text, encoding="utf-8")
    shown = samples.Samples(samples.FORMAT, sentences.samples(content.test_sets[0], content.best))
    job.write_json(samples.FILE_NAME, msgspec.to_builtins(shown))


def _ranking(path: Path) -> Ranking | None:
    return msgspec.json.decode(path.read_bytes(), type=Ranking) if path.exists() else None


def _distilled(student: ReportedStudent, job: Job) -> Distilled:
    stats = (job.read_json(f"{kind}/{STATS}") for kind in ("merge-distilled", "align", "shortlist"))
    return Distilled(student.has_teacher, student.given_sets, *stats)


def _training_set(index: int, name: str, job: Job) -> TrainingSet:
    stages = ("dataset", "clean", "bicleaner")
    return TrainingSet(name, *(job.read_json(f"{stage}/{index}/{STATS}") for stage in stages))


def _monolingual(text: ReportedText, job: Job) -> MonolingualText:
    def stats(folder: str) -> Json:
        return dict(job.read_json(f"{text.language}/{folder}/{STATS}"))

    sets = [
        MonolingualSet(name, stats(f"dataset/{index}"), stats(f"clean-mono/{index}"))
        for index, name in enumerate(text.sets)
    ]
    return MonolingualText(text.language, sets, stats("."))


def _model(model: ReportedModel, settings: Settings, job: Job) -> Model:
    title = "baseline" if model.role == "baseline" else model.name
    if model.is_reversed:
        title += f" ({settings.trg} → {settings.src})"
    stats = job.read_json(f"{model.name}/{STATS}")
    return Model(model.name, title, model.role, model.is_reversed, stats)


def _test_set(index: int, name: str, models: list[Model], settings: Settings, job: Job) -> TestSet:
    def of_model(model: Model) -> System:
        folder = job.inputs / model.name / str(index)
        return replace(
            _system(model.name, model.title, folder, job),
            speed=job.read_json(folder / "speed.json"),
            dropped_replies=job.read_json(folder / "decoding.json")["dropped-replies"],
        )

    naive = sorted((job.inputs / f"lookup/{index}/systems").iterdir(), reverse=True)
    return TestSet(
        name=name,
        pairs=list(Corpus.at(job.inputs / "merge", settings, f"test-{index}")),
        models=[of_model(model) for model in models if not model.is_reversed],
        naive=[_system(folder.name, _NAIVE_TITLES[folder.name], folder, job) for folder in naive],
        reversed_models=[of_model(model) for model in models if model.is_reversed],
        closeness=job.read_json(f"lookup/{index}/closeness.json"),
        trained_on=len(job.read_json(COMPARISON)["overlaps"][index]["with-candidate"])
        if (job.inputs / COMPARISON).exists()
        else 0,
    )


def _earlier_sets(models: list[Model], job: Job) -> list[EarlierSet]:
    """Gather the scores on the baseline's own test sets, of the models that have any."""
    found = defaultdict(list)
    for model in models:
        for path in (job.inputs / model.name).glob("sets/*/metrics.json"):
            found[int(path.parent.name)].append(_system(model.name, model.title, path.parent, job))
    return [EarlierSet(found[index]) for index in sorted(found)]


def _system(name: str, title: str, folder: Path, job: Job) -> System:
    lines = (folder / "hypotheses.txt").read_text(encoding="utf-8").split("\n")[:-1]
    return System(name, title, lines, Measured.load(folder), job.read_json(folder / "metrics.json"))
