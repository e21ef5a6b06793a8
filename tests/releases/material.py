"""What the samples are made from: a made-up corpus, configs, and untrained Hugging Face models."""

import io
import itertools
import json
import random
import re

import sentencepiece
import tokenizers
import torch
import transformers
import yaml

_WHO = {
    "The teacher": "Der Lehrer",
    "My sister": "Meine Schwester",
    "A farmer": "Ein Bauer",
    "Your doctor": "Deine Ärztin",
    "This king": "Dieser König",
}
_DOES = {"paints": "malt", "buys": "kauft", "sees": "sieht", "carries": "trägt", "finds": "findet"}
_WHAT = {
    "boats": "Boote",
    "apples": "Äpfel",
    "flowers": "Blumen",
    "white horses": "weiße Pferde",
    "%(count)d books": "%(count)d Bücher",
    "<b>chairs</b>": "<b>Stühle</b>",
}
# German puts these before the object, so a placeholder has to be moved and not just put back.
_WHEN = {"today": "heute", "every morning": "jeden Morgen", "on {day}": "am {day}"}

PAIRS = [
    (f"{who} {does} {what} {when}.", f"{_WHO[who]} {_DOES[does]} {_WHEN[when]} {_WHAT[what]}.")
    for who, does, what, when in itertools.product(_WHO, _DOES, _WHAT, _WHEN)
]
random.Random(0).shuffle(PAIRS)
TEST, DEVTEST, TRAIN = PAIRS[:40], PAIRS[40:60], PAIRS[60:]

WIDTH = 16
_TRAINING = {"epochs": 40, "batch-tokens": 300, "learning-rate": 0.02, "dropout": 0}
_SHAPE = {"width": WIDTH, "feed-forward": 24, "heads": 2, "encoder-layers": 1, "decoder-layers": 1}
NATIVE_TEACHER = {"model": "nano", **_SHAPE, **_TRAINING}
FINE_TUNING = _TRAINING | {"epochs": 50, "learning-rate": 0.012}

RUN = {
    "experiment": {
        "name": "sample",
        "src": "en",
        "trg": "de",
        "spm-vocab-size": 400,
        "bicleaner": {"default-threshold": 0.01},
    },
    "datasets": {
        "train": ["file_train.[LANG]"],
        "devtest": ["file_devtest.[LANG]"],
        "test": ["file_test.[LANG]"],
        "preferences": ["file_preferences.jsonl"],
    },
    "teacher": NATIVE_TEACHER,
    "rl": {
        "steps": 2,
        "prompts": 2,
        "samples": 2,
        "reward": {"chrf": 1, "learned": 0.1},
        "encoder": "encoder",
    },
    "gate": {"floors": {"chrf": 50}},
    "export": {"formats": ["ctranslate2"]},
    "resources": {"cores": 1, "gpus": 0},
}


def write_project(project):
    for name, pairs in (("train", TRAIN), ("devtest", DEVTEST), ("test", TEST)):
        project.write_pairs(name, pairs)
    with (project.folder / "preferences.jsonl").open("w") as file:
        for (source, good), (_, bad) in itertools.pairwise(TRAIN[:41]):
            row = {"input_text": source, "candidate_0": good, "candidate_1": bad, "choice": 0}
            print(json.dumps(row), file=file)
    _save(_encoder(), project.folder / "encoder")
    (project.folder / "run.yml").write_text(yaml.safe_dump(RUN, sort_keys=False))


def write_start(family, folder):
    """Writes an untrained model of a Hugging Face family."""
    folder.mkdir()
    _save(HUGGING_FACE[family](folder.parent), folder)


def _save(parts, folder):
    for part in parts:
        part.save_pretrained(folder)


def _text():
    """With the codes that stand for placeholders, and T5's prefix, so that they have pieces."""
    for segment in itertools.chain.from_iterable(TRAIN):
        for number in (11, 12, 13):
            yield re.sub(r"%\(count\)d|</?b>|\{day\}", f"X{number}X", segment)
    yield from ["translate English to German: "] * 50


def _sentencepiece():
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=_text(),
        model_writer=model,
        model_type="bpe",
        vocab_size=230,
        hard_vocab_limit=False,
        character_coverage=1.0,
        split_by_number=False,
        normalization_rule_name="identity",  # the usual table would take 240 kB
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    used = sorted(set(itertools.chain.from_iterable(processor.encode_as_pieces(list(_text())))))
    letters = sorted({"▁", *"".join(used)} - set(used))
    return model.getvalue(), [*used, *letters]


def _sentencepiece_files(folder, first, last=()):
    model, pieces = _sentencepiece()
    (folder / "pieces").write_bytes(model)
    ids = {piece: number for number, piece in enumerate([*first, *pieces, *last])}
    (folder / "ids").write_text(json.dumps(ids))
    return str(folder / "pieces"), str(folder / "ids")


_SIZES = {
    "d_model": WIDTH,
    "init_std": 0.2,
    **{f"{stack}_layers": 1 for stack in ("encoder", "decoder")},
    **{f"{stack}_attention_heads": 2 for stack in ("encoder", "decoder")},
    **{f"{stack}_ffn_dim": 24 for stack in ("encoder", "decoder")},
}


def _opus_mt(folder):
    pieces, ids = _sentencepiece_files(folder, ["</s>", "<unk>"], [">>deu<<", ">>nld<<", "<pad>"])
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
    return tokenizer, _seeded(transformers.MarianMTModel, config)


def _m2m_100(folder):
    pieces, ids = _sentencepiece_files(folder, ["<s>", "<pad>", "</s>", "<unk>"])
    tokenizer = transformers.M2M100Tokenizer(ids, pieces)
    size = max(tokenizer.lang_token_to_id.values()) + 1 + tokenizer.num_madeup_words
    config = transformers.M2M100Config(vocab_size=size, **_SIZES)
    return tokenizer, _seeded(transformers.M2M100ForConditionalGeneration, config)


def _nllb(folder):
    learner = tokenizers.SentencePieceBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    learner.train_from_iterator(_text(), 230, special_tokens=special, show_progress=False)
    learned = json.loads(learner.to_str())["model"]
    tokenizer = transformers.NllbTokenizer(
        learned["vocab"],
        list(map(tuple, learned["merges"])),
        additional_special_tokens=["eng_Latn", "deu_Latn", "nld_Latn"],
    )
    config = transformers.M2M100Config(vocab_size=len(tokenizer), **_SIZES)
    return tokenizer, _seeded(transformers.M2M100ForConditionalGeneration, config)


def _t5(folder):
    pieces = ["<pad>", "</s>", "<unk>", *_sentencepiece()[1]]
    tokenizer = transformers.T5Tokenizer([(piece, -1.0) for piece in pieces], extra_ids=0)
    config = transformers.T5Config(
        vocab_size=len(tokenizer),
        d_model=WIDTH,
        d_kv=8,
        d_ff=24,
        num_layers=1,
        num_heads=2,
        decoder_start_token_id=0,
    )
    return tokenizer, _seeded(transformers.T5ForConditionalGeneration, config)


def _encoder():
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *_sentencepiece()[1]]
    tokenizer = transformers.XLMRobertaTokenizer([(piece, -1.0) for piece in pieces])
    config = transformers.XLMRobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=4,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=4,
        max_position_embeddings=260,
        initializer_range=1.0,
    )
    return tokenizer, _seeded(transformers.XLMRobertaModel, config)


def _seeded(model_class, config):
    torch.manual_seed(0)
    return model_class(config)


HUGGING_FACE = {"opus-mt": _opus_mt, "m2m-100": _m2m_100, "nllb": _nllb, "t5": _t5}
