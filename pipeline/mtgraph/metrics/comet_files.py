"""The files that a COMET model needs besides its checkpoint.

A checkpoint holds all the weights, but only names the encoder whose tokenizer and config it uses.
COMET would ask the Hub for those when it loads, which fails on a node that is offline.
"""

from pathlib import Path

import msgspec

from mtgraph.errors import DataError
from mtgraph.tools import hub

_ENCODERS = "encoders"  # in the model's folder, where the driver looks for each name on the Hub
_SETTINGS = "hparams.yaml"
_TOKENIZER_AND_CONFIG = ["config.json", "*token*.json", "*.model", "vocab.*", "merges.txt"]
_TOKENIZER_OF_MINILM = "xlm-roberta-base"  # fixed in comet/encoders/minilm.py


class _Hyperparameters(msgspec.Struct):
    pretrained_model: str = ""
    encoder_model: str = ""


def fetch_encoders(model: Path) -> dict[str, str]:
    """Adds the files that the model's folder does not have yet, and returns their commits."""
    try:
        settings = msgspec.yaml.decode((model / _SETTINGS).read_bytes(), type=_Hyperparameters)
    except FileNotFoundError:
        raise DataError(f"not a COMET model: it has no {_SETTINGS}") from None
    except msgspec.DecodeError as error:
        raise DataError(f"cannot read the COMET model's {_SETTINGS}: {error}") from None
    names = [settings.pretrained_model]
    if settings.encoder_model == "MiniLM":
        names.append(_TOKENIZER_OF_MINILM)
    return {
        name: hub.fetch(name, None, model / _ENCODERS / name, [], only=_TOKENIZER_AND_CONFIG)
        for name in names
        # A model that was trained at home may give the path of a folder instead.
        if hub.is_name(name) and not (model / _ENCODERS / name).is_dir()
    }
