"""Learns a vocabulary that loses nothing: a character that it lacks is spelt in bytes."""

import io
import re

import sentencepiece

from mtgraph.errors import DataError
from mtgraph.models.tokenizers.slots import SLOTS
from mtgraph.models.tokenizers.vocabulary import EOS, UNK

# The thread count is written into the model and changes it, so it cannot follow the machine.
_THREADS = 1
_TOO_SMALL = re.compile(r"smaller than required_chars\. \d+ vs (\d+)")
_SIZE_FROM_PAIRS = {0: 4000, 100_000: 8000, 500_000: 16_000, 2_000_000: 32_000}


def size_for(pairs: int) -> int:
    return [size for least, size in _SIZE_FROM_PAIRS.items() if pairs >= least][-1]


def train(segments: list[str], size: int, seed: int) -> bytes:
    """Return a serialised vocabulary, smaller or larger than `size` if the text demands it."""
    model = io.BytesIO()
    sentencepiece.set_random_generator_seed(seed)
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(segments),  # a file's path would be written into the model
            model_writer=model,
            vocab_size=size,
            hard_vocab_limit=False,
            byte_fallback=True,
            normalization_rule_name="identity",
            split_digits=True,
            user_defined_symbols=SLOTS,
            eos_id=EOS,
            unk_id=UNK,
            bos_id=-1,
            pad_id=-1,
            num_threads=_THREADS,
            minloglevel=1,
        )
    except RuntimeError as error:
        if alphabet := _TOO_SMALL.search(str(error)):
            return train(segments, int(alphabet[1]) + 1, seed)
        raise DataError(f"SentencePiece cannot learn from this text: {error}") from None
    return model.getvalue()
