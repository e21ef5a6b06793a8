"""A model of Bicleaner AI's, whose weights are TensorFlow's."""

from mtgraph.config.settings.base import LanguagePair
from mtgraph.errors import DataError
from mtgraph.filters.scorers.direction import columns_for
from mtgraph.models.sources.base import Request
from mtgraph.tools import hub

_METADATA = "metadata.yaml"


def fetch(request: Request) -> dict[str, str]:
    pins = request.copy_files(hub.PICKLES, _METADATA)
    if not (metadata := request.output / _METADATA).exists():
        raise DataError(f"not a Bicleaner AI model: it has no {_METADATA}")
    columns_for(metadata, LanguagePair(request.settings.src, request.settings.trg))
    return pins
