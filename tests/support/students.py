"""Students of the smallest shape that Firefox's engine takes, trained on the toy corpus."""

import dataclasses
import functools
import itertools
import tempfile
from pathlib import Path

import torch
import torch.nn.functional as F

from mtgraph.models import quantizing
from mtgraph.models.architecture import Architecture
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.formats.shortlist import Shortlist
from mtgraph.models.networks.native import trainable
from mtgraph.models.padding import Padded
from mtgraph.models.tokenizers import vocabulary, vocabulary_training
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from support import toy

_STEPS, _BATCH_PAIRS = 100, 16
_ALIGNED_WORDS = 3  # The subject's two words and the verb are in the same places on both sides.


@functools.cache
def vocabularies(split=False):
    sources, targets = map(list, zip(*toy.pairs(200), strict=True))
    texts = {vocabulary.FILE_NAME: sources + targets}
    if split:
        texts = dict(zip(vocabulary.SPLIT_FILE_NAMES, (sources, targets), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            # SentencePiece makes a piece of a word only if it is part of several others.
            words = sorted({word.rstrip(".") for line in text for word in line.split()})
            lines = [f"{word} {word}. {word}, {word}!" for word in words]
            Path(folder, name).write_bytes(
                vocabulary_training.train(lines, 500, 1, normalizes=True)
            )
        return Vocabularies.load(Path(folder))


def untrained(decoder="self-attention", split=False, noise=0.0, **sizes):
    """`noise` is added to every weight, so that biases and norms matter too."""
    pieces = vocabularies(split)
    shape = Architecture(
        vocabulary=len(pieces.trg),
        source_vocabulary=len(pieces.src) if split else None,
        decoder=decoder,
        **{"encoder_layers": 1, "decoder_layers": 2, "width": 64, "feed_forward": 128, "heads": 4}
        | sizes,
    )
    torch.manual_seed(0)
    model = StoredModel("en", "de", shape, {}, pieces)
    weights = trainable(model).network.weights()
    noisy = {name: w + noise * torch.randn(w.shape).numpy() for name, w in weights.items()}
    return dataclasses.replace(model, weights=noisy)


def encoded(pieces, pairs):
    sources, targets = zip(*pairs, strict=True)
    return list(zip(pieces.src.encode(sources), pieces.trg.encode(targets), strict=True))


@functools.cache
def trained(decoder="self-attention", split=False):
    model = untrained(decoder, split)
    network, pieces = trainable(model).network, model.vocabularies
    optimizer = torch.optim.Adam(network.parameters(), betas=(0.9, 0.98))
    for step in range(_STEPS):
        optimizer.param_groups[0]["lr"] = 3e-3 * min((step + 1) / 10, 2 * (1 - step / _STEPS), 1)
        pairs = encoded(pieces, toy.pairs(_BATCH_PAIRS, step * _BATCH_PAIRS))
        source, target = map(Padded.of, zip(*pairs, strict=True))
        state = network.encode(source.ids, source.mask)
        hidden, alignment = network.decode_aligned(state, target.ids)
        loss = F.cross_entropy(network.logits(hidden[target.mask]), target.ids[target.mask])
        links = (
            _places(pieces.trg, target.ids)[:, :, None] == _places(pieces.src, source.ids)[:, None]
        )
        linked = alignment.masked_fill(~links, -torch.inf).logsumexp(dim=-1)[target.mask]
        optimizer.zero_grad()
        (loss - 0.3 * linked.mean()).backward()
        optimizer.step()
    return dataclasses.replace(model, weights=network.weights())


def _places(pieces, ids):
    """Number the words of the subject and the verb. All that follows counts as one more word."""
    starts = torch.tensor([piece.startswith("▁") for piece in pieces.pieces()])
    return starts[ids].cumsum(dim=1).clamp(max=_ALIGNED_WORDS + 1)


def shortlist(pieces, first=50):
    """Each source piece lists the target pieces of the phrases that it occurs in."""
    targets = [set() for _ in range(len(pieces.src))]
    phrases = itertools.chain(*(part.items() for part in (toy.WHO, toy.DOES, toy.WHAT, toy.WHERE)))
    for source, target in encoded(pieces, phrases):
        for id_ in source[:-1]:
            targets[id_].update(target)
    return Shortlist.of(targets, first)


def quantized(model, listed=None):
    pieces = model.vocabularies
    listed = shortlist(pieces) if listed is None else listed
    return quantizing.quantize(model, listed, encoded(pieces, toy.pairs(200, 1800)))
