"""A quantised student of Mozilla's `tiny` shape beside transformers, on one core. Usage: WORK_DIR

Training that shape takes hours on a CPU. So a shallow model of the same width and vocabulary is
trained for one epoch, and is filled up with layers and units that cost as much as real ones but
change next to nothing. Its shortlist comes from aligning its training set, as a student's does.

What flatters mtgraph: the test set is captions, which are short and share their words, and the
training set is small. Both keep a batch's shortlist shorter than it is for a model of the web.
transformers runs the same 8-bit weights as float32, at the best of several batch sizes.
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")

import dataclasses
import shutil
import sys
import tempfile
from pathlib import Path

import msgspec
import numpy as np
import torch
from decoding import by_mtgraph, by_transformers
from harness import MULTI30K_STEMS, cpu_time, multi30k_config, public_data, run, write_pairs
from sacrebleu import corpus_chrf

from mtgraph.corpus.formats import aligned
from mtgraph.corpus.segments import read_segments
from mtgraph.models import device, quantizing
from mtgraph.models.formats import transformers_format
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.networks.native import trainable
from mtgraph.tools.tool import Tool
from mtgraph.training.alignment import builtin, shortlist
from mtgraph.training.alignment.base import AlignerTools
from mtgraph.training.alignment.blocks import aligned_blocks
from mtgraph.training.data.alignments import Alignments
from mtgraph.training.data.tokens import TokenizedData

TINY = {"encoder_layers": 6, "feed_forward": 1536}
PEER_BATCHES = (16, 32, 64)
PILOT_LINES = 128  # of the validation set, on which the peer's batch size is chosen
ROUNDS = 4  # The test set is cut into so many parts, and the systems take turns on each.
PIECES = 32_000
SHALLOW = {"encoder-layers": 2, "decoder-layers": 2, "width": 256, "feed-forward": 384, "heads": 8}


def other_pairs():
    """News, general text and everyday sentences. Captions alone cannot fill the vocabulary."""
    data, wmt = public_data(), "wmt22/generaltest2022.en-de"
    yield from aligned.read_files(data / "ntrex/news.en", data / "ntrex/news.de")
    yield from aligned.read_files(data / f"{wmt}.src.en", data / f"{wmt}.ref.A.de")
    yield from (line.split("\t")[:2] for line in read_segments(data / "tatoeba/en-de.tsv.zst"))


def train(work_dir):
    """Train a shallow model of the full width and vocabulary, unless an earlier run has."""
    if not (trained := work_dir / "trained").exists():
        work_dir.mkdir(parents=True, exist_ok=True)
        write_pairs(work_dir / "other", other_pairs())
        config = multi30k_config(
            experiment={"spm-vocab-size": PIECES, "bicleaner": {"default-threshold": 0}},
            teacher={"model": "nano", **SHALLOW, "epochs": 1, "learning-rate": 4e-3},
            resources={"cores": 1},
        )
        config["datasets"]["train"].append({"name": "file_other.[LANG]", "weight": 0.1})
        outputs = run(config, work_dir, "--target=train-teacher")
        shutil.copytree(outputs["tokenize"][0] / "tokens", work_dir / "tokens", dirs_exist_ok=True)
        shutil.copytree(outputs["train-teacher"][0] / "model", trained)
    return trained


def filled_up(model):
    """Return a model of the `tiny` shape that computes what this one does."""
    shape = msgspec.structs.replace(model.architecture, **TINY)
    torch.manual_seed(0)
    weights = trainable(
        dataclasses.replace(model, architecture=shape, weights={})
    ).network.weights()
    for name, array in weights.items():
        if name.endswith(("output.weight", "down.weight")):
            array *= 1e-6  # Not zero, since CTranslate2 would keep equal matrices only once.
        if name in model.weights:
            array[tuple(map(slice, model.weights[name].shape))] = model.weights[name]
    # Normalising twice changes nothing, so only the last norm's gain and bias have to move.
    depths = model.architecture.encoder_layers, shape.encoder_layers
    for part in ("weight", "bias"):
        old, new = (f"encoder.{depth - 1}.feed_forward.norm.{part}" for depth in depths)
        weights[old], weights[new] = weights[new], weights[old]
    return dataclasses.replace(model, architecture=shape, weights=weights)


def quantized(model, data, scratch):
    pieces, tools = model.vocabularies, AlignerTools(Tool(scratch), scratch)
    blocks = aligned_blocks(data.training, pieces, builtin, tools, threads=1)
    listed = shortlist.build(data.training, Alignments.write(scratch / "links", blocks), pieces)
    pairs = [data.validation.pair(index) for index in range(len(data.validation))]
    return quantizing.quantize(model, listed, pairs)


def lines_of(part, language):
    return (public_data() / f"multi30k/{MULTI30K_STEMS[part]}.{language}").read_text().splitlines()


def fastest_peer(folder, beam_size):
    """The pilot's sentences are of like length, as those of a batch of the sorted test set are."""
    by_length = sorted(lines_of("val", "en"), key=len)
    pilot = by_length[len(by_length) // 2 :][:PILOT_LINES]
    seconds = {}
    for size in PEER_BATCHES:
        translate = by_transformers(folder, beam_size, size)
        translate(pilot[:2])
        with cpu_time() as used:
            translate(pilot)
        seconds[size] = used.seconds
    size = min(seconds, key=seconds.get)
    print(f"beam {beam_size}: transformers is fastest with batches of {size}")
    return by_transformers(folder, beam_size, size)


def compare(folder, beam_size):
    systems = {
        "transformers": fastest_peer(folder / "huggingface", beam_size),
        "mtgraph, int8 without the shortlist": by_mtgraph(folder / "float", beam_size, int8=True),
        "mtgraph, quantised": by_mtgraph(folder / "quantized", beam_size, int8=False),
    }
    pairs = sorted(zip(lines_of("test", "en"), lines_of("test", "de"), strict=True), key=_length)
    lines, references = zip(*pairs, strict=True)
    seconds, translations = dict.fromkeys(systems, 0.0), {name: [] for name in systems}
    for part in np.array_split(lines, ROUNDS):
        for name, translate in systems.items():
            with cpu_time() as used:
                translations[name] += translate(part.tolist())
            seconds[name] += used.seconds
    for name in systems:
        rate, ratio = len(lines) / seconds[name], seconds["transformers"] / seconds[name]
        chrf = corpus_chrf(translations[name], [references]).score
        speed = f"{rate:.1f} sentences per CPU-second, {ratio:.1f} times"
        print(f"beam {beam_size}, {name}: {speed}, chrF {chrf:.2f}", flush=True)


def _length(pair):
    return len(pair[0])


def main(work_dir):
    shallow = StoredModel.load(train(work_dir := Path(work_dir).resolve()))
    device.claim(threads=1, gpus=0)  # Its settings for malloc spare transformers page faults.
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        model = quantized(filled_up(shallow), TokenizedData.load(work_dir / "tokens"), folder)
        print(model.architecture)
        model.save(folder / "quantized")
        dataclasses.replace(model, quantization=None).save(folder / "float")
        (folder / "huggingface").mkdir()
        transformers_format.write(model, folder / "huggingface")
        for beam_size in (4, 1):
            compare(folder, beam_size)


if __name__ == "__main__":
    main(*sys.argv[1:])
