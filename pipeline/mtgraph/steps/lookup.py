"""Scores two systems that learn nothing: copying the source, and the nearest training pair."""

from mtgraph.config.settings.lookup import Settings
from mtgraph.corpus.segments import Corpus, batched
from mtgraph.metrics import nearest
from mtgraph.metrics.files import read_test_set
from mtgraph.metrics.measuring import identity, measure, summary
from mtgraph.steps.job import Job


def run(settings: Settings, job: Job) -> None:
    test = read_test_set(job.inputs, settings.src, settings.trg, settings.limit)
    corpus = Corpus.at(job.inputs, settings)
    sources = list(test.sources or ())
    systems, closeness = {"copy": sources}, []
    if pairs := corpus.count():
        blocks = job.tracked("looking up", batched(corpus, nearest.BLOCK), pairs)
        matches = nearest.nearest(sources, blocks)
        systems["nearest"] = [match.translation for match in matches]
        closeness = [match.closeness for match in matches]

    for name, translations in systems.items():
        (folder := job.outputs / "systems" / name).mkdir(parents=True)
        (folder / "hypotheses.txt").write_text("\n".join([*translations, ""]), encoding="utf-8")
        measured = measure(translations, test, settings.metrics)
        measured.save(folder)
        job.write_json(f"systems/{name}/metrics.json", identity(test) | summary(measured))
    job.write_json("closeness.json", closeness)
