"""Target tokens a second and peak memory of each preset on one GPU, beside this machine's CPU.

The text is random words, in sentences of 5 to 60 pieces. `make test-gpu` runs this, and it needs
no more than the tests in tests/gpu do.
"""

import contextlib
import io
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import sentencepiece
import torch
from lightning import Callback

from mtgraph.config import presets
from mtgraph.corpus.segments import Corpus
from support import training

PIECES = {"nano": 4000, "tiny": 8000, "base": 32_000, "big": 32_000}
PAIRS = 60_000
WARM_UP_UPDATES = 3
SECONDS = 6


class Stopwatch(Callback):
    """Times the updates that follow the first few, and then interrupts the training."""

    def on_before_optimizer_step(self, trainer, module, optimizer):
        progress = module.progress
        if progress.updates == WARM_UP_UPDATES:
            module.read_back()  # waits for the device
            self.started, self.tokens = time.perf_counter(), progress.tokens
        elif progress.updates > WARM_UP_UPDATES and time.perf_counter() > self.started + SECONDS:
            module.read_back()
            seconds = time.perf_counter() - self.started
            self.tokens_a_second = (progress.tokens - self.tokens) / seconds
            raise InterruptedError


def write_inputs(folder, pieces):
    generator = np.random.default_rng(1)
    words = np.array([f"w{number}" for number in range(pieces - 2)])
    lengths = generator.integers(5, 56, PAIRS)
    sources, targets = (
        [" ".join(generator.choice(words, length)) for length in side]
        for side in (lengths, lengths + generator.integers(0, 5, PAIRS))
    )
    (folder / "start").mkdir(parents=True)
    pairs = list(zip(sources, targets, strict=True))
    Corpus.at(folder, training.PAIR).write(pairs)
    Corpus.at(folder, training.PAIR, "devtest").write(pairs[:10])
    with (folder / "start/vocab.spm").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sources),
            model_writer=file,
            model_type="word",
            vocab_size=pieces,
            character_coverage=1,
            eos_id=0,
            unk_id=1,
            bos_id=-1,
            minloglevel=2,
        )


def speed(inputs, folder, preset, **resources):
    teacher = presets.PRESETS[preset] | {"model": preset, "epochs": 1000}
    stopwatch = Stopwatch()
    with contextlib.suppress(InterruptedError), contextlib.redirect_stderr(io.StringIO()):
        training.train(inputs, folder, teacher, [stopwatch], **resources)
    return stopwatch.tokens_a_second


def main():
    if not torch.cuda.is_available():
        print("skipped: torch can use no GPU here")
        return
    cores = len(os.sched_getaffinity(0))
    python = sys.version.split()[0]
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, Python {python}\n")
    print(f"| Preset | Pieces | Target tokens a second | Peak memory | Times {cores} cores |")
    print("| --- | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as temporary:
        for preset, pieces in PIECES.items():
            folder, inputs = Path(temporary, preset), Path(temporary, str(pieces))
            if not inputs.exists():
                write_inputs(inputs, pieces)
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
            on_gpu = speed(inputs, folder / "gpu", preset, gpus=1, threads=cores)
            memory = torch.cuda.max_memory_allocated() / 2**30
            ratio = ""
            if preset in ("nano", "tiny"):  # one update of the others takes a CPU too long
                ratio = f"{on_gpu / speed(inputs, folder / 'cpu', preset, threads=cores):.0f}"
            print(f"| `{preset}` | {pieces:,} | {on_gpu:,.0f} | {memory:.1f} GiB | {ratio} |")


if __name__ == "__main__":
    main()
