"""Scores one model's translations of one test set."""

import contextlib
import shutil

from mtgraph.config.settings.evaluate import Settings
from mtgraph.metrics.comet import Comet
from mtgraph.metrics.files import read_test_set
from mtgraph.metrics.measuring import measure, summary
from mtgraph.steps.job import Job
from mtgraph.tools.tool import Tool


def run(settings: Settings, job: Job) -> None:
    path = shutil.copyfile(job.inputs / "hypotheses.txt", job.outputs / "hypotheses.txt")
    hypotheses = path.read_text(encoding="utf-8").split("\n")[:-1]
    test = read_test_set(job.inputs, settings.src, settings.trg, settings.limit)
    with contextlib.ExitStack() as stack:
        comet = None
        if "comet" in settings.metrics:
            call = stack.enter_context(Tool(job.toolchain("comet")).session())
            comet = Comet(call, job.inputs / "comet", "cuda" if job.gpus else "cpu")
        measured = measure(hypotheses, test, settings.metrics, comet)
    measured.save(job.outputs)
    names: dict[str, object] = {"model": settings.model, "dataset": settings.dataset}
    names |= {"pair": settings.pair, "variant": settings.variant}
    job.write_json("metrics.json", names | summary(measured))
