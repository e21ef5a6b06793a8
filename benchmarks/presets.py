"""Trains a preset on Tatoeba, on one core. Usage: WORK_DIR dev|test PAIRS [TEACHER_KEY=VALUE...]

Settings are chosen on `dev`. Each translation that Tatoeba has of a sentence is a reference.
"""

import itertools
import sys
from pathlib import Path

import tatoeba
from harness import cpu_time, read_json, run
from sacrebleu.metrics import BLEU, CHRF

from mtgraph.api import load


def main(work_dir, part, pairs, *assignments):
    parts = tatoeba.write(folder := Path(work_dir).absolute() / "tatoeba")
    config = {
        "experiment": {"src": "en", "trg": "de", "spm-vocab-size": 8000},
        "datasets": {
            "train": [{"name": f"file_{folder}/train.csv", "limit": int(pairs), "trusted": True}],
            "devtest": [f"file_{folder}/dev.csv"],
            "test": [f"file_{folder}/test.csv"],
        },
        "teacher": {"model": "tiny"},
        "resources": {"cores": 1},
    }
    options = [f"--set=teacher.{assignment}" for assignment in assignments]
    run(config, work_dir, "--target=tokenize", *options)
    with cpu_time() as used:
        [output] = run(config, work_dir, "--target=train-teacher", *options)["train-teacher"]
    stats = read_json(output / "stats.json")
    translations = load(output / "model").translate([english for english, _ in parts[part]])
    references = list(itertools.zip_longest(*(german for _, german in parts[part])))
    bleu, chrf = (m.corpus_score(translations, references).score for m in (BLEU(), CHRF()))
    print(
        f"{' '.join(assignments)}: {stats['pairs']:,} pairs, {stats['updates']:,} updates in "
        f"{used.seconds / 60:.1f} CPU-minutes; validation cross-entropy "
        f"{stats['validation-cross-entropy']:.3f}; BLEU {bleu:.1f} and chrF {chrf:.1f} on {part}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
