"""The config's `teacher` section. What it leaves out, the preset decides."""

from mtgraph.config import registry
from mtgraph.config.schema.validators import (
    COUNT,
    SHARE,
    Choice,
    Number,
    OneOrMore,
    Section,
    Text,
    optional,
)

_FROM_0 = Number(0, whole=True)
_AUGMENT = Section(
    {
        optional("upper", "In capitals"): SHARE,
        optional("title", "With each word capitalised"): SHARE,
        optional("punct", "Without the final punctuation"): SHARE,
        optional("typos", "With typos in the source"): SHARE,
    }
)

TEACHER = Section(
    {
        optional("engine", "What trains the model", "torch"): Choice("engine", registry.ENGINES),
        optional("marian-toolchain", "Which build of Marian", "marian"): Choice(
            "toolchain", ["marian", "marian-source"]
        ),
        optional(
            "model", "`auto`, `nano`, `tiny`, `base`, `big`, `hf:NAME`, a path or a URL", "auto"
        ): Text(),
        optional("revision", "Of a model on the Hugging Face Hub"): Text(),
        optional("sha256", "Of the weights or the archive at a URL"): Text(),
        optional(
            "vocabulary", "URL of a Marian model's, if not beside it; two if split"
        ): OneOrMore(Text()),
        optional("prefix", "Text before each source; else T5's usual one"): Text(may_be_empty=True),
        optional("src-token", "The language whose token the source borrows"): Text(),
        optional("trg-token", "The language whose token the target borrows"): Text(),
        optional("encoder-layers", "Layers in the encoder"): COUNT,
        optional("decoder-layers", "Layers in the decoder"): COUNT,
        optional("width", "Size of the embeddings"): Number(8, whole=True),
        optional("feed-forward", "Inner size of the feed-forward blocks"): COUNT,
        optional("heads", "Attention heads"): COUNT,
        optional("init-scale", "Factor on the random matrices at the start"): Number(0.001, 10),
        optional("epochs", "Passes over the data; 0 uses a pretrained model as it is"): _FROM_0,
        optional("max-hours", "A time budget, within which the schedule ends"): Number(1e-6),
        optional("batch-tokens", "Tokens per batch on its longer side, with padding"): COUNT,
        optional("accumulation", "Batches per update, over all GPUs together"): COUNT,
        optional("max-tokens", "Longer pairs are left out, and counted"): Number(2, 500, True),
        optional("augment", "Shares of the pairs that get a changed copy", {}): _AUGMENT,
        optional("dropout", "Dropout on embeddings and residual branches"): Number(0, 0.9),
        optional("label-smoothing", "Probability spread over the vocabulary"): Number(0, 0.9),
        optional("optimizer", "`muon` leaves all but the layers' matrices to AdamW"): Choice(
            "optimizer", ["muon", "adamw"]
        ),
        optional("learning-rate", "Peak learning rate"): Number(0),
        optional("weight-decay", "Decoupled, on matrices and embeddings"): Number(0),
        optional("gradient-clip", "Largest norm of the gradient; 0 does not clip"): Number(0),
        optional("schedule", "How the rate falls"): Choice(
            "schedule", ["linear", "cosine", "inverse-sqrt"]
        ),
        optional("warmup-share", "First share of the tokens, in which the rate rises"): SHARE,
        optional("decay-share", "Last share of the tokens, in which `linear` falls"): SHARE,
        optional("averaging", "Decay of the weights' moving average; 0 keeps none"): Number(
            0, 0.99999
        ),
        optional(
            "precision", "The type of matrix products; else `bfloat16` on a GPU that has it"
        ): Choice("precision", ["float32", "bfloat16"]),
        optional("validate-every", "Updates between validations, besides each epoch's"): COUNT,
        optional("patience", "Validations without a new best that end training; 0 never"): _FROM_0,
    }
)
