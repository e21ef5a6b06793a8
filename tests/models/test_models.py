import json

import ctranslate2
import numpy as np
import pytest
import sentencepiece
import torch
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.errors import DataError, MtgraphError
from mtgraph.models import device
from mtgraph.models.formats import ctranslate2_from_native
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.networks.native import trainable
from mtgraph.models.padding import Padded
from mtgraph.models.tokenizers import vocabulary_training
from mtgraph.text.normalize import normalize_lines
from support import toy
from support.models import random_model


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return random_model(tmp_path_factory.mktemp("model"))


def test_the_vocabulary_follows_marian(stored):
    pieces = sentencepiece.SentencePieceProcessor(model_proto=stored.vocabularies.src.serialized)
    assert (pieces.eos_id(), pieces.unk_id(), pieces.bos_id(), pieces.pad_id()) == (0, 1, -1, -1)


@given(st.text(st.characters(codec="utf-8", exclude_characters="▁")))
def test_the_vocabulary_loses_no_character(stored, text):
    [text] = normalize_lines([text])
    assert stored.vocabularies.src.decode(stored.vocabularies.src.encode([text])[0]) == text


@pytest.mark.parametrize("asked", [10, 32_000])
def test_the_vocabulary_fits_itself_to_the_text(asked):
    model = vocabulary_training.train([src for src, _ in toy.pairs(50)], asked, seed=1)
    assert 258 < len(sentencepiece.SentencePieceProcessor(model_proto=model)) < 500


@torch.no_grad()
def log_probabilities(model, sources, targets):
    target = Padded.of(targets)
    logits = model.logits(model.decode(model.encode(*Padded.of(sources)[:2]), target.ids))
    return (logits.log_softmax(-1).gather(2, target.ids[..., None])[..., 0] * target.mask).sum(1)


def encoded(stored, count):
    pairs = [("Hi", "Hallo"), *toy.pairs(count - 1)]
    return [stored.vocabularies.src.encode(side) for side in zip(*pairs, strict=True)]


def test_ctranslate2_scores_each_sentence_as_torch_scores_the_padded_batch(stored, tmp_path):
    sources, targets = encoded(stored, 8)
    ctranslate2_from_native.convert(stored, tmp_path)
    pieces = np.array(stored.vocabularies.src.pieces())
    results = ctranslate2.Translator(str(tmp_path)).score_batch(
        [pieces[ids].tolist() for ids in sources],
        [pieces[ids[:-1]].tolist() for ids in targets],
        max_batch_size=1,
    )
    ours = log_probabilities(trainable(stored).network, sources, targets)
    assert ours.tolist() == pytest.approx([sum(result.log_probs) for result in results], abs=1e-3)


@torch.no_grad()
def test_decoding_step_by_step_equals_decoding_at_once(stored):
    model = trainable(stored).network
    source, target = map(Padded.of, encoded(stored, 3))
    state = model.encode(source.ids, source.mask)
    steps = [model.decode_next(state, previous) for previous in [None, *target.ids.T[:-1]]]
    torch.testing.assert_close(
        torch.stack(steps, 1), model.decode(model.encode(source.ids, source.mask), target.ids)
    )


def test_a_model_from_a_later_release_or_a_damaged_one_is_refused(stored, tmp_path):
    folder = tmp_path / "model"
    stored.save(folder)
    assert StoredModel.load(folder).architecture == stored.architecture
    (folder / "model.safetensors").write_bytes(b"cut")
    with pytest.raises(DataError, match="damaged"):
        StoredModel.load(folder)
    (folder / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(DataError, match="upgrade mtgraph"):
        StoredModel.load(folder)


def test_a_task_does_not_fall_back_from_a_gpu_to_the_cpu():
    with pytest.raises(MtgraphError, match=r"resources\.gpus: 0"):
        device.claim(threads=1, gpus=64)
