"""`hfp_REPO[:SUBSET]:SPLIT:SRC:TRG[@REVISION]`: two fields of a Hugging Face dataset."""

from collections.abc import Iterator

import datasets
import huggingface_hub
from huggingface_hub import errors

from mtgraph.corpus.formats import records
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import Pair
from mtgraph.errors import DataError, TransientError


def read(request: Request) -> Iterator[Pair]:
    return read_fields(request, count=2)


def read_fields(request: Request, count: int) -> Iterator[Pair]:
    """Read the `count` fields in which the name ends. A single one gives both sides."""
    name, _, revision = request.address.partition("@")
    repository, *subset, split = name.split(":")[:-count]
    src, trg = name.split(":")[-count], name.split(":")[-1]
    try:
        info = huggingface_hub.dataset_info(repository, revision=revision or None)
        request.stats.fetched[repository] = str(info.sha)
        licence = info.card_data and info.card_data.get("license")
        licence = ", ".join(licence) if isinstance(licence, list) else licence or None
        request.stats.licence = licence
        rows = datasets.load_dataset(
            repository, *subset, split=split, revision=info.sha, streaming=True
        )
        yield from records.pairs(
            enumerate(rows, 1), request.settings, [src, trg], name, request.stats
        )
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        raise DataError(
            f"the Hub has no dataset {request.address}; a private one needs HF_TOKEN"
        ) from None
    except (ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
        raise DataError(f"{name}: {error}") from None
    except (errors.HfHubHTTPError, OSError) as error:
        raise TransientError(f"cannot fetch {name} from the Hub: {error}") from None
