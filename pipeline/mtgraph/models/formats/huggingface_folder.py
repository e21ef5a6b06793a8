"""Opens a Hugging Face model folder: offline, without pickles, and without running its code."""

import contextlib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import safetensors
import transformers

from mtgraph.errors import DataError
from mtgraph.models.formats import bart_twin
from mtgraph.tools import weights

MODEL_TYPES = ("t5", "mt5", "marian", "m2m_100")  # NLLB is of the last


def model_type(config: Any) -> str:
    """Return the model's family. A BART that was saved from one of our exports is Marian's."""
    is_twin = config.model_type == "bart" and hasattr(config, bart_twin.SECTION)
    return "marian" if is_twin else str(config.model_type)


def config(folder: Path) -> Any:
    with _reading():
        return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)


def tokenizer(folder: Path) -> Any:
    with _reading():
        return transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def ids_of_pieces(tokenizer: Any) -> dict[str, int]:
    """M2M-100's tokenizer keeps its language tokens apart."""
    return {**tokenizer.get_vocab(), **getattr(tokenizer, "lang_token_to_id", {})}


def model(folder: Path, settings: Any) -> Any:
    """Loads an encoder-decoder. It is an error if the folder lacks any of its weights."""
    with _reading():
        return weights.load_whole(
            transformers.AutoModelForSeq2SeqLM, folder, config=settings, dtype="float32"
        )


def is_weights(name: str) -> bool:
    return ".safetensors" in name


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")
    try:
        yield
    except (OSError, ValueError, TypeError, safetensors.SafetensorError) as error:
        raise DataError(f"transformers cannot load the model: {error}") from None
