"""Decoding Multi30k's test set beside transformers' `generate`, on one core. Usage: WORK_DIR"""

import sys
import tempfile
from pathlib import Path

import torch
import transformers
from harness import cpu_time, multi30k_config, public_data, run
from sacrebleu import corpus_bleu

from mtgraph.corpus.segments import batched
from mtgraph.inference.decoders import native
from mtgraph.inference.decoders.base import Options

ROUNDS = 2


def by_transformers(folder, beam_size, batch_size=64):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)

    def translate(lines):
        found = {}
        for batch in batched(sorted(lines, key=len), batch_size):
            given = tokenizer(batch, padding=True, return_tensors="pt")
            longest = 2 * given.input_ids.shape[1] + 10
            ids = model.generate(**given, num_beams=beam_size, max_length=longest)
            found |= zip(batch, tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True)
        return [found[line] for line in lines]

    return translate


def by_mtgraph(folder, beam_size, int8):
    with tempfile.TemporaryDirectory() as scratch:
        return native.create(folder, Options(beam_size, 1, Path(scratch), int8)).translate


def main(work_dir):
    torch.set_num_threads(1)
    experiment = {"bicleaner": {"default-threshold": 0}, "best-model": "chrf"}
    config = multi30k_config(
        experiment=experiment, teacher={"model": "nano", "epochs": 2}, resources={"cores": 1}
    )
    outputs = run(config, work_dir, "--target=export")
    model, stem = outputs["train-teacher"][0] / "model", public_data() / "multi30k/test_2016_flickr"
    lines, references = (stem.with_suffix(s).read_text().splitlines() for s in (".en", ".de"))
    for beam_size in (1, 4):
        systems = {
            "transformers": by_transformers(outputs["export"][0] / "huggingface", beam_size),
            "mtgraph": by_mtgraph(model, beam_size, int8=False),
            "mtgraph, int8": by_mtgraph(model, beam_size, int8=True),
        }
        seconds, scores = dict.fromkeys(systems, 0.0), {}
        for name, translate in list(systems.items()) * ROUNDS:
            with cpu_time() as used:
                translations = translate(lines)
            seconds[name] += used.seconds
            scores[name] = corpus_bleu(translations, [references]).score
        for name in systems:
            rate, ratio = (
                ROUNDS * len(lines) / seconds[name],
                seconds["transformers"] / seconds[name],
            )
            speed = f"{rate:.0f} sentences per CPU-second, {ratio:.1f} times"
            print(f"beam {beam_size}, {name}: {speed}, BLEU {scores[name]:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
