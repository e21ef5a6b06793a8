"""Measures the alphas: the fixed scales by which Bergamot rounds each matrix's input to 8 bits."""

import functools
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from mtgraph.models.formats.int8_weights import LARGEST
from mtgraph.models.networks.base import Network
from mtgraph.models.padding import Ids, Padded

_DEVIATIONS = 1.1  # as in mozilla/translations, pipeline/quantize/extract_stats.py
_OUTPUT_LAYER = "embedding.weight"


@torch.no_grad()
def alphas(network: Network, batches: Iterable[Sequence[tuple[Ids, Ids]]]) -> dict[str, float]:
    """Return an alpha for each matrix, from a teacher-forced pass over batches of pairs.

    An alpha maps a little more than the mean of the batches' largest inputs to 127.
    """
    largest: dict[str, list[float]] = defaultdict(list)

    def record(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        largest[name].append(float(inputs[0].abs().max()))

    hooks = [
        module.register_forward_pre_hook(functools.partial(record, f"{name}.weight"))
        for name, module in network.eval().named_modules()
        if isinstance(module, nn.Linear)
    ]
    try:
        for batch in batches:
            source, target = map(Padded.of, zip(*batch, strict=True))
            hidden = network.decode(network.encode(source.ids, source.mask), target.ids)
            record(_OUTPUT_LAYER, network, (hidden,))
    finally:
        for hook in hooks:
            hook.remove()
    return {
        name: LARGEST / (statistics.fmean(own) + _DEVIATIONS * statistics.pstdev(own) or 1.0)
        for name, own in largest.items()
    }
