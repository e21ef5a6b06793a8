"""Names the extra of the package that brings a library which a feature needs."""

from collections.abc import Iterable

EXTRA_OF_LIBRARY = {
    "datasets": "hfp",
    "gcsfs": "gcs",
    "mtdata": "mtdata",
    "python-multipart": "serve",
    "s3fs": "s3",
    "sentence-transformers": "embedding",
    "starlette": "serve",
    "tensorboard": "tensorboard",
    "transformers": "huggingface",
    "uvicorn": "serve",
    "wandb": "wandb",
}


def lacking(feature: str, libraries: Iterable[str]) -> str:
    """Return a message that says what to install, since the feature lacks these libraries."""
    names = sorted({library.partition(".")[0].replace("_", "-") for library in libraries})
    if not all(name in EXTRA_OF_LIBRARY for name in names):
        return f"{feature} needs more libraries: pip install {' '.join(names)}"
    extras = sorted({EXTRA_OF_LIBRARY[name] for name in names})
    which = f"the {' and '.join(extras)} extra{'s' if len(extras) > 1 else ''}"
    return f"{feature} needs {which}: pip install 'mtgraph[{','.join(extras)}]'"
