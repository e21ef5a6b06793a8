"""A driver that makes models with random weights, inside the toolchain that will load them."""

import argparse
import json
import os
from pathlib import Path

import yaml

SHAPE = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}


def _tokenizer_and_config(folder):
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import XLMRobertaConfig, XLMRobertaTokenizerFast

    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", *map(chr, range(33, 256))]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    XLMRobertaTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    config = XLMRobertaConfig(vocab_size=len(pieces), initializer_range=1.0, **SHAPE)
    config.save_pretrained(folder)
    return config


def bicleaner_ai(folder):
    os.environ["TF_USE_LEGACY_KERAS"] = "1"
    import tf_keras
    from bicleaner_ai.models import TFXLMRBicleanerAI, XLMRBicleanerAIConfig

    tf_keras.utils.set_random_seed(0)
    # With larger weights, the scores crowd at 0 and 1.
    options = _tokenizer_and_config(folder).to_diff_dict() | {"initializer_range": 0.5}
    model = TFXLMRBicleanerAI(XLMRBicleanerAIConfig(**options | {"head_hidden_size": 8}))
    model(model.dummy_inputs)
    model.save_pretrained(folder)
    metadata = {
        "source_lang": "en",
        "target_lang": "xx",
        "classifier_type": "xlmr",
        "classifier_settings": {"n_hidden": 8},
    }
    (Path(folder) / "metadata.yaml").write_text(yaml.safe_dump(metadata))


def bicleaner_ai_without_a_layer(folder):
    bicleaner_ai(folder)
    config = Path(folder) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_hidden_layers": 2}))


def comet(folder, encoder=None, without=None):
    """Writes the encoder's files to `folder/encoder`, and names them by that path or `encoder`."""
    import pytorch_lightning
    import torch
    from comet.models import RegressionMetric

    _tokenizer_and_config(f"{folder}/encoder")
    model = RegressionMetric(
        pretrained_model=f"{folder}/encoder", load_pretrained_weights=False, hidden_sizes=[8]
    )
    (Path(folder) / "checkpoints").mkdir()
    named = {"pretrained_model": encoder or f"{folder}/encoder"}
    state = model.state_dict()
    checkpoint = {
        "state_dict": {name: state[name] for name in state if not without or without not in name},
        "hyper_parameters": dict(model.hparams) | named,
        # Older checkpoints hold such objects, which torch's `weights_only` refuses.
        "callbacks": {pytorch_lightning.callbacks.EarlyStopping: argparse.Namespace(patience=2)},
        "pytorch-lightning_version": pytorch_lightning.__version__,
    }
    torch.save(checkpoint, f"{folder}/checkpoints/model.ckpt")
    (Path(folder) / "hparams.yaml").write_text(
        yaml.safe_dump({"class_identifier": "regression_metric"} | named)
    )


def comet_predict(checkpoint, samples):
    from comet import load_from_checkpoint

    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
    return load_from_checkpoint(checkpoint).predict(samples, gpus=0, progress_bar=False).scores
