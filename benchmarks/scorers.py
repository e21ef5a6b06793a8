"""AUC and speed of the scorers that can run on a CPU, on one thread. Usage: WORK_DIR [SCORER...]"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")

import sys
import tempfile
from importlib import import_module
from pathlib import Path

import numpy as np
from harness import cpu_time, multi30k_config, public_data, read_json, run

from mtgraph.config import registry, toolchains
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats import aligned
from mtgraph.corpus.frames import frame_of
from mtgraph.corpus.text import read_lines
from mtgraph.filters.scorers.base import ScorerContext
from mtgraph.text.normalize import normalize_pairs
from mtgraph.tools.tool import Tool


def test_sets():
    """Good pairs and bad ones."""

    def against_shuffled(stem):
        pairs = list(
            aligned.read_files(*(public_data() / f"{stem}.{side}" for side in ("en", "de")))
        )
        donors = np.random.default_rng(0).permutation(len(pairs))
        return pairs, [(pairs[i][0], pairs[j][1]) for i, j in enumerate(donors) if i != j]

    rows = [line.split("\t") for line in read_lines(public_data() / "paracrawl/en-de.tsv")]
    return {
        "Multi30k": against_shuffled("multi30k/test_2016_flickr"),
        "NTREX": against_shuffled("ntrex/news"),
        "ParaCrawl": [
            [row[:2] for row in rows if row[3] in labels] for labels in (("V", "F"), ("A", "L"))
        ],
    }


def prepared(name, work_dir, scratch):
    """Trained on Multi30k's training set, or fetched, by the graph."""
    config = multi30k_config(experiment={"bicleaner": {"scorer": name}})
    outputs = run(config, work_dir, "--target=bicleaner-model")
    (scratch / "built").mkdir()
    for folder in outputs.get("toolchain", []):
        built = read_json(folder.parent / "manifest.json")["provenance"]["settings"]["name"]
        (scratch / "built" / built).symlink_to(folder / "toolchain")
    for toolchain in registry.SCORERS[name].toolchains:
        (scratch / "driver.py").symlink_to(toolchains.file_of(toolchain, "driver.py"))
    folder = outputs["bicleaner-model"][0] / "scorer"
    return ScorerContext(LanguagePair("en", "de"), folder, scratch, Tool(scratch), 0, None)


def measure(name, context, pairs, copies):
    """The scores, and the CPU time for them beyond that of loading the model."""
    scorer = import_module(registry.SCORERS[name].module)
    frame = normalize_pairs(frame_of(pairs * copies))
    for _ in range(2):  # the first time pays for imports too
        with cpu_time() as loading:
            list(scorer.score(context, [frame.head(10)]))
    with cpu_time() as scoring:
        [scores] = scorer.score(context, [frame])
    return np.array(scores[: len(pairs)]), frame.height / (scoring.seconds - loading.seconds)


def main(work_dir, *names):
    for name in names or ("builtin", "bicleaner", "embedding"):
        with tempfile.TemporaryDirectory() as scratch:
            context = prepared(name, work_dir, Path(scratch))
            for corpus, (good, bad) in test_sets().items():
                scores, rate = measure(name, context, good + bad, {"builtin": 10}.get(name, 1))
                wins = np.sign(np.subtract.outer(scores[: len(good)], scores[len(good) :]))
                auc = (wins.mean() + 1) / 2
                print(f"{name:<10} {corpus:<10} AUC {auc:.3f} {rate:8,.0f} pairs per CPU-second")


if __name__ == "__main__":
    main(*sys.argv[1:])
