"""The quick start's scores, beside two systems that learn nothing. Usage: WORK_DIR"""

import sys

from fastchrf import pairwise_chrf
from harness import read_json, run

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Corpus
from mtgraph.metrics.sacre import score_corpus


def nearest_target(source, training_sources, training_targets):
    [[similarities]] = pairwise_chrf([[source]], [training_sources], beta=1.0)
    return training_targets[similarities.index(max(similarities))]


def main(work_dir):
    outputs = run("quickstart", work_dir)
    [merged], languages = outputs["merge"], LanguagePair("en", "de")
    training = [list(side) for side in zip(*Corpus.at(merged, languages), strict=True)]
    sources, references = zip(*Corpus.at(merged, languages, "test-0"), strict=True)
    baselines = {
        "copying the source": sources,
        "nearest training pair": [nearest_target(source, *training) for source in sources],
    }
    rows = {name: score_corpus(lines, [references], "de") for name, lines in baselines.items()}
    for folder in outputs["evaluate"]:
        metrics = read_json(folder / "metrics.json")
        rows[metrics["model"]] = metrics

    print(f"{len(sources)} held-out pairs")
    for name, scores in rows.items():
        print(f"{name:<24}BLEU {scores['bleu']['score']:5.1f}  chrF {scores['chrf']['score']:5.1f}")
    for kind in ("dataset", "clean", "bicleaner"):
        kept = sum(read_json(folder / "stats.json")["kept"] for folder in outputs[kind])
        print(f"pairs after {kind}: {kept}")


if __name__ == "__main__":
    main(*sys.argv[1:])
