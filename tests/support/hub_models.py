"""Tiny models of the Hugging Face families, with random weights and real tokenizers."""

import io
import itertools
import json

import sentencepiece
import tokenizers
import torch
import transformers

from support import toy

_TEXT = list(itertools.chain.from_iterable(toy.pairs(300)))
_SIZES = {
    "d_model": 32,
    "init_std": 0.3,
    **{f"{stack}_layers": 1 for stack in ("encoder", "decoder")},
    **{f"{stack}_attention_heads": 2 for stack in ("encoder", "decoder")},
    **{f"{stack}_ffn_dim": 48 for stack in ("encoder", "decoder")},
}


def _sentencepiece(folder, first, last=()):
    """Writes a model, and the table of ids that these tokenizers keep beside theirs."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(_TEXT),
        model_writer=model,
        vocab_size=300,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    (folder / "pieces").write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    pieces = [*first, *map(processor.id_to_piece, range(3, len(processor))), *last]
    (folder / "ids").write_text(json.dumps({piece: id_ for id_, piece in enumerate(pieces)}))
    return str(folder / "pieces"), str(folder / "ids")


def _opus_mt(folder):
    pieces, ids = _sentencepiece(folder, ["</s>", "<unk>"], [">>deu<<", ">>nld<<", "<pad>"])
    tokenizer = transformers.MarianTokenizer(pieces, pieces, ids)
    pad = tokenizer.pad_token_id
    config = transformers.MarianConfig(
        vocab_size=pad + 1,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=0,
        activation_function="swish",
        scale_embedding=True,
        **_SIZES,
    )
    return tokenizer, transformers.MarianMTModel(config)


def _m2m_100(folder):
    pieces, ids = _sentencepiece(folder, ["<s>", "<pad>", "</s>", "<unk>"])
    tokenizer = transformers.M2M100Tokenizer(ids, pieces)
    size = max(tokenizer.lang_token_to_id.values()) + 1 + tokenizer.num_madeup_words
    return tokenizer, _m2m_model(size)


def _nllb(folder):
    learner = tokenizers.SentencePieceBPETokenizer()
    learner.train_from_iterator(
        _TEXT, 400, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False
    )
    learned = json.loads(learner.to_str())["model"]
    tokenizer = transformers.NllbTokenizer(learned["vocab"], list(map(tuple, learned["merges"])))
    return tokenizer, _m2m_model(len(tokenizer))


def _m2m_model(size):
    config = transformers.M2M100Config(vocab_size=size, **_SIZES)
    return transformers.M2M100ForConditionalGeneration(config)


FAMILIES = {"opus-mt": _opus_mt, "m2m-100": _m2m_100, "nllb": _nllb}


def make(family, folder):
    torch.manual_seed(0)
    folder.mkdir()
    for part in FAMILIES[family](folder.parent):
        part.save_pretrained(folder)
    return folder
