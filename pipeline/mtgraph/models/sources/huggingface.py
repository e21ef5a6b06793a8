"""A Hugging Face encoder-decoder: from the Hub, a folder or an archive."""

from typing import Any

from mtgraph.errors import DataError
from mtgraph.models.formats import bart_twin, description, huggingface_folder
from mtgraph.models.formats.description import Description, Prompting
from mtgraph.models.sources.base import Request
from mtgraph.models.tokenizers import prompting
from mtgraph.text.languages import AmbiguousError
from mtgraph.tools import hub

_NOT_NEEDED = [*hub.OTHER_FRAMEWORKS, "*.md", "*.py", "*.npz", ".git*"]


def fetch(request: Request) -> dict[str, str]:
    settings, output = request.settings, request.output
    pins = request.copy_safetensors(_NOT_NEEDED, "config.json")
    if (commit := pins.get("revision")) not in (None, settings.revision):
        name = settings.address
        request.events.note(f"to pin {name} as it is now, write hf:{name}@{commit}")

    model_type = huggingface_folder.model_type(huggingface_folder.config(output))
    if model_type not in huggingface_folder.MODEL_TYPES:
        raise DataError(
            f"this is a {model_type} model; mtgraph takes T5, OPUS-MT, M2M-100 and NLLB"
        )
    bart_twin.remove(output)
    chosen = _prompting(request, model_type, huggingface_folder.tokenizer(output))
    src, trg = settings.src, settings.trg
    was_ours = (output / description.FILE_NAME).exists()
    masking = description.read(output).masking if was_ours else description.MASKING
    Description(src, trg, description.FORMAT, "huggingface", None, chosen, masking).write(output)
    return pins


def _prompting(request: Request, model_type: str, tokenizer: Any) -> Prompting:
    settings = request.settings
    asked = settings.prefix is not None or settings.src_token or settings.trg_token
    if not asked and (request.output / description.FILE_NAME).exists():
        earlier = description.read(request.output)
        if settings.needs_pair:
            request.check_languages(earlier.src, earlier.trg)
        if earlier.prompting and (earlier.src, earlier.trg) == (settings.src, settings.trg):
            return earlier.prompting  # as it was fine-tuned
    try:
        chosen = prompting.choose(model_type, huggingface_folder.ids_of_pieces(tokenizer), settings)
    except AmbiguousError as error:
        raise DataError(f"{error}, or as teacher.src-token or trg-token") from None
    if model_type == "marian" and not chosen.source_token:
        request.check_languages(tokenizer.source_lang, tokenizer.target_lang)
    return chosen
