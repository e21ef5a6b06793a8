"""Rounds a student's weights to 8 bits, and stores them with its alphas and its shortlist."""

import dataclasses
import math

from mtgraph.config.settings.quantize import Settings
from mtgraph.models import device, quantizing
from mtgraph.models.formats import shortlist
from mtgraph.models.formats.native_folder import WEIGHTS, StoredModel
from mtgraph.steps.job import STATS, Job
from mtgraph.training.data.tokens import TokenizedData

_MOST_PAIRS = 2000  # of the validation set, spread evenly over it


def run(settings: Settings, job: Job) -> None:
    device.claim(threads=1, gpus=0)  # With more threads, the alphas' last bits would vary.
    model = StoredModel.load(job.inputs / "model")
    validation = TokenizedData.load(job.inputs / "tokens").validation
    chosen = range(0, len(validation), math.ceil(len(validation) / _MOST_PAIRS))
    job.events.progress("measuring the alphas", 0)
    quantized = quantizing.quantize(
        dataclasses.replace(model, src=settings.src, trg=settings.trg),
        shortlist.Shortlist.load(job.inputs / shortlist.FILE_NAME),
        [validation.pair(index) for index in chosen],
    )
    validation.unmap()
    quantized.save(folder := job.outputs / "model")
    parameters = sum(array.size for array in model.weights.values())
    size = (folder / WEIGHTS).stat().st_size
    job.write_json(STATS, {"parameters": parameters, "model-bytes": size})
