"""Adapts T5, OPUS-MT, M2M-100 and NLLB to the `Network` interface."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from mtgraph.models import device
from mtgraph.models.formats import huggingface_folder
from mtgraph.models.formats.native_folder import WEIGHTS
from mtgraph.models.networks.base import Network, TrainableModel
from mtgraph.models.tokenizers.huggingface import load as load_tokenizers


@dataclass
class _State:
    source: Tensor  # (B, S, D)
    mask: Tensor
    cache: Any = None

    def select(self, rows: Tensor) -> "_State":
        if self.cache is not None:
            self.cache.batch_select_indices(rows)
        return _State(self.source[rows], self.mask[rows], self.cache)


class HuggingFaceNetwork(Network):
    def __init__(self, model: Any, target_token: Sequence[int]) -> None:
        super().__init__()
        self.model = model
        config = model.config
        self.eos = config.eos_token_id
        self._start = [config.decoder_start_token_id, *target_token]
        self._scale = config.d_model**-0.5 if getattr(config, "scale_decoder_outputs", 0) else 1.0
        # OPUS-MT's last row is padding, whose zeros start the decoder. It must not be learned.
        self._rows = slice(-1 if config.model_type == "marian" else None)
        for name, parameter in model.named_parameters():
            parameter.requires_grad_("embed_positions" not in name)

    def encode(self, source: Tensor, mask: Tensor) -> _State:
        encoded = self.model.get_encoder()(input_ids=source, attention_mask=mask)
        return _State(encoded.last_hidden_state, mask)

    def decode(self, state: _State, target: Tensor) -> Tensor:
        given = torch.cat([self._started(state), target[:, :-1]], dim=1)
        return self._decoded(state, given, remember=False)[:, len(self._start) - 1 :]

    def decode_next(self, state: _State, previous: Tensor | None) -> Tensor:
        given = self._started(state) if previous is None else previous[:, None]
        return self._decoded(state, given, remember=True)[:, -1]

    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        bias = getattr(self.model, "final_logits_bias", None)
        return self.model.lm_head.weight[self._rows], None if bias is None else bias[0, self._rows]

    def stacks(self) -> tuple[Sequence[nn.Module], Sequence[nn.Module]]:
        name = "block" if "t5" in self.model.config.model_type else "layers"
        return getattr(self.model.get_encoder(), name), getattr(self.model.get_decoder(), name)

    def _started(self, state: _State) -> Tensor:
        return device.send(self._start, self.device).expand(len(state.mask), -1)

    def _decoded(self, state: _State, given: Tensor, remember: bool) -> Tensor:
        output = self.model.get_decoder()(
            input_ids=given,
            encoder_hidden_states=state.source,
            encoder_attention_mask=state.mask,
            past_key_values=state.cache,
            use_cache=remember,
        )
        state.cache = output.past_key_values
        hidden: Tensor = output.last_hidden_state * self._scale
        return hidden


def load(folder: Path, dropout: float = 0.0) -> TrainableModel:
    tokenizers, config = load_tokenizers(folder), huggingface_folder.config(folder)
    # Dropping whole layers would leave the ranks with gradients for different parameters.
    changes = dict.fromkeys(["dropout", "dropout_rate"], dropout)
    for name, value in (changes | {"encoder_layerdrop": 0.0, "decoder_layerdrop": 0.0}).items():
        if hasattr(config, name):
            setattr(config, name, value)
    model, token = huggingface_folder.model(folder, config), tokenizers.prompting.target_token

    def save(output: Path) -> None:
        """Write the model by hand, since `save_pretrained` drops the table of positions."""
        shutil.copytree(
            folder, output, ignore=lambda _, names: filter(huggingface_folder.is_weights, names)
        )
        stored = model.state_dict().keys()
        tensors = dict([*model.named_parameters(), *model.named_buffers()])  # tied ones once
        tensors = {name: t.detach().contiguous() for name, t in tensors.items() if name in stored}
        safetensors.torch.save_file(tensors, output / WEIGHTS, {"format": "pt"})

    network = HuggingFaceNetwork(model, tokenizers.trg.ids_of([token] if token else []))
    return TrainableModel(network, tokenizers, save)
