"""`hf_REPO[:SUBSET]:SPLIT:FIELD[@REVISION]`: one field of a Hugging Face dataset."""

from collections.abc import Iterator

from mtgraph.config.settings.dataset_mono import Settings
from mtgraph.corpus.importers import hub
from mtgraph.corpus.importers.base import Request


def read(request: Request, settings: Settings) -> Iterator[str]:
    return (text for text, _ in hub.read_fields(request, count=1))
