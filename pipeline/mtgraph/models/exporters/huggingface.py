"""Exports a model that began as a Hugging Face model, set to its languages."""

import shutil
from pathlib import Path
from typing import Any

from mtgraph.errors import UsageError
from mtgraph.models.formats import (
    bart_twin,
    ctranslate2_from_huggingface,
    description,
    generation_defaults,
    huggingface_folder,
    json_file,
)
from mtgraph.models.formats.description import Prompting

_TOKENS = ("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id")


def export(model: Path, form: str, folder: Path, int8: bool) -> None:
    if form == "marian":
        raise UsageError("a model that began as a Hugging Face model has no Marian form")
    if form == "bergamot":
        raise UsageError(
            "a model that began as a Hugging Face model has no Bergamot form; add a `student` "
            "section to the config, to distil it into one that has"
        )
    tokenizer = huggingface_folder.tokenizer(model)
    prompting = description.read(model).prompting or Prompting()
    if form == "huggingface":
        shutil.copytree(model, folder, dirs_exist_ok=True)
        _set_generation(folder, tokenizer, prompting)
        if bart_twin.is_needed(folder):
            bart_twin.add(folder)
    else:
        ctranslate2_from_huggingface.convert(model, folder, int8)
    _set_tokenizer(folder, tokenizer, prompting)


def _set_generation(folder: Path, tokenizer: Any, prompting: Prompting) -> None:
    config = huggingface_folder.config(folder)
    tokens = {name: id_ for name in _TOKENS if (id_ := getattr(config, name, None)) is not None}
    if prompting.target_token:
        tokens["forced_bos_token_id"] = tokenizer.convert_tokens_to_ids(prompting.target_token)
    generation_defaults.write(folder, tokens, tokenizer.unk_token_id)


def _set_tokenizer(folder: Path, tokenizer: Any, prompting: Prompting) -> None:
    # The class is named here because CTranslate2's `config.json` does not tell the model's type.
    keys: dict[str, object] = {
        "tokenizer_class": type(tokenizer).__name__,
        "clean_up_tokenization_spaces": False,
    }
    if prompting.source_token and prompting.target_token:
        # M2M-100 calls the language of `__de__` "de", and NLLB's tokens are their own names.
        keys["src_lang"] = prompting.source_token.strip("_")
        keys["tgt_lang"] = prompting.target_token.strip("_")
        if prompting.target_token not in tokenizer.all_special_tokens:
            keys |= _as_special(prompting.target_token, tokenizer)
    json_file.update(folder / "tokenizer_config.json", **keys)


def _as_special(token: str, tokenizer: Any) -> dict[str, object]:
    """Return the keys with which `skip_special_tokens` drops this token too, under the same id."""
    added = {id_: own.__getstate__() for id_, own in tokenizer.added_tokens_decoder.items()}
    added[tokenizer.convert_tokens_to_ids(token)] = {"content": token, "special": True}
    extra = [*map(str, tokenizer.extra_special_tokens), token]
    return {"added_tokens_decoder": added, "extra_special_tokens": extra}
