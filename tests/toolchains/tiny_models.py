"""A driver that makes models with random weights, inside the toolchain that will load them."""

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
    from bicleaner_ai.models import TFXLMRBicleanerAI, XLMRBicleanerAIConfig

    options = _tokenizer_and_config(folder).to_diff_dict()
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


def comet(folder):
    import pytorch_lightning
    import torch
    from comet.models import RegressionMetric

    _tokenizer_and_config(f"{folder}/encoder")
    model = RegressionMetric(
        pretrained_model=f"{folder}/encoder", load_pretrained_weights=False, hidden_sizes=[8]
    )
    (Path(folder) / "checkpoints").mkdir()
    checkpoint = {
        "state_dict": model.state_dict(),
        "hyper_parameters": dict(model.hparams),
        "pytorch-lightning_version": pytorch_lightning.__version__,
    }
    torch.save(checkpoint, f"{folder}/checkpoints/model.ckpt")
    (Path(folder) / "hparams.yaml").write_text("class_identifier: regression_metric\n")


def comet_predict(checkpoint, samples):
    from comet import load_from_checkpoint

    return load_from_checkpoint(checkpoint).predict(samples, gpus=0, progress_bar=False).scores
