"""A Hugging Face encoder-decoder: from the Hub, a folder or an archive."""

from typing import Any

from mtgraph.errors import DataError
from mtgraph.models.formats import description, huggingface_folder
from mtgraph.models.formats.description import Description, Prompting
from mtgraph.models.sources.base import Request
from mtgraph.models.tokenizers import prompting
from mtgraph.text.languages import AmbiguousError
from mtgraph.tools import hub

_NOT_NEEDED = [*hub.PICKLES, *hub.OTHER_FRAMEWORKS, "*.md", "*.py", "*.npz", ".git*"]


def fetch(request: Request) -> dict[str, str]:
    settings, output, pins = request.settings, request.output, {}
    if folder := request.folder("config.json"):
        hub.copy(folder, output, _NOT_NEEDED)
    elif "://" in (name := str(settings.address)):
        raise DataError(f"{name}: at a URL, a Hugging Face model must be an archive, such as .zip")
    else:
        pins["revision"] = commit = hub.fetch(name, settings.revision, output, _NOT_NEEDED)
        if commit != settings.revision:
            request.events.note(f"to pin {name} as it is now, write hf:{name}@{commit}")
        if conversion := hub.add_converted_weights(name, commit, output):
            pins["weights-revision"] = conversion
            request.events.note(f"{name} has only pickles; its safetensors are from {conversion}")

    config = huggingface_folder.config(output)
    if config.model_type not in huggingface_folder.MODEL_TYPES:
        raise DataError(
            f"this is a {config.model_type} model; mtgraph takes T5, OPUS-MT, M2M-100 and NLLB"
        )
    if not any(output.glob("*.safetensors")):
        raise DataError(
            "the model has no safetensors weights, and mtgraph opens no pickles. Have it converted "
            "at https://huggingface.co/spaces/safetensors/convert and run again or, if you trust "
            "it, load it in transformers and give the folder that save_pretrained writes"
        )
    chosen = _prompting(request, config.model_type, huggingface_folder.tokenizer(output))
    src, trg = settings.src, settings.trg
    Description(src, trg, description.FORMAT, "huggingface", prompting=chosen).write(output)
    return pins


def _prompting(request: Request, model_type: str, tokenizer: Any) -> Prompting:
    settings = request.settings
    asked = settings.prefix is not None or settings.src_token or settings.trg_token
    if not asked and (request.output / description.FILE_NAME).exists():
        earlier = description.read(request.output)
        if earlier.prompting and (earlier.src, earlier.trg) == (settings.src, settings.trg):
            return earlier.prompting  # as it was fine-tuned
    try:
        chosen = prompting.choose(model_type, huggingface_folder.ids_of_pieces(tokenizer), settings)
    except AmbiguousError as error:
        raise DataError(f"{error}, or as teacher.src-token or trg-token") from None
    if model_type == "marian" and not chosen.source_token:
        request.check_languages(tokenizer.source_lang, tokenizer.target_lang)
    return chosen
