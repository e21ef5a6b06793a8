"""Lists the likely translations of each source piece, so that a decoder can skip the others."""

from mtgraph.config.settings.shortlist import Settings
from mtgraph.models.formats.shortlist import FILE_NAME
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.steps.job import STATS, Job
from mtgraph.training.alignment import shortlist
from mtgraph.training.data.alignments import Alignments
from mtgraph.training.data.tokens import TokenizedData


def run(settings: Settings, job: Job) -> None:
    data = TokenizedData.load(job.inputs / "tokens")
    alignments = Alignments.load(job.inputs / "alignments", data.training)
    built = shortlist.build(data.training, alignments, Vocabularies.load(job.inputs / "start"))
    built.save(job.outputs / FILE_NAME)
    coverage, size = shortlist.measure(built, data.validation)
    job.write_json(STATS, {"coverage": round(coverage, 4), "mean-pieces": round(size, 1)})
