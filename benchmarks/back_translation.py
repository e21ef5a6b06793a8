"""What monolingual text adds to 5,000 Multi30k pairs.

Each arm is `control`, without such text; `rest`, with the German side of the other 24,000 pairs; or
`captions`, with independent captions. Choose settings on `val`, and only then score `test`.
"""

import argparse
import statistics
from pathlib import Path

from harness import MULTI30K_STEMS, multi30k_config, multi30k_scores, public_data, read_json, run

PAIRS = 5000
BACKWARD = {"epochs": 24, "dropout": 0.2, "weight-decay": 0.1}
TEACHERS = {
    "control": {"epochs": 64, "dropout": 0.3, "weight-decay": 0.1},
    "rest": {"epochs": 6, "dropout": 0.1, "weight-decay": 0.1},
    "captions": {"epochs": 1, "dropout": 0.0, "weight-decay": 0.1},
}


def config_of(arm, seed, folder):
    data = public_data() / "multi30k"
    for language in ("en", "de"):
        lines = (data / f"train.{language}").read_bytes().splitlines(keepends=True)
        (folder / f"real.{language}").write_bytes(b"".join(lines[:PAIRS]))
    (folder / "rest.de").write_bytes(b"".join(lines[PAIRS:]))
    config = multi30k_config(
        experiment={"seed": seed},
        teacher={"model": "nano", **TEACHERS[arm]},
        resources={"cores": 1},
    )
    config["datasets"]["train"] = [{"name": f"file_{folder}/real.[LANG]", "trusted": True}]
    if arm != "control":
        text = folder / "rest.de" if arm == "rest" else data / "mono.de.zst"
        config["datasets"]["mono-trg"] = [f"file_{text}"]
        config["backward"] = {"model": str(backward_model(seed, folder))}
    return config


def backward_model(seed, folder):
    """Both arms with monolingual text share it, so it knows nothing but the real pairs."""
    config = config_of("control", seed, folder)
    config["experiment"] |= {"src": "de", "trg": "en"}
    config["teacher"] |= BACKWARD
    return run(config, folder, "--target=train-teacher")["train-teacher"][0] / "model"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--arms", nargs="+", choices=TEACHERS, default=list(TEACHERS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--score", choices=MULTI30K_STEMS, default="test")
    parser.add_argument("--set", action="append", default=[])
    given = parser.parse_args()
    folder = given.work_dir.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    assignments = [f"--set={assignment}" for assignment in given.set]
    for arm in given.arms:
        rows = []
        for seed in given.seeds:
            outputs = run(
                config_of(arm, seed, folder), folder, "--target=train-teacher", *assignments
            )
            [teacher] = outputs["train-teacher"]
            rows.append(multi30k_scores(teacher / "model", given.score))
            stats = read_json(teacher / "stats.json")
            print(
                f"{arm} {' '.join(given.set)} seed {seed}: BLEU {rows[-1][0]:.2f}, "
                f"chrF {rows[-1][1]:.2f} on {given.score}, after {stats['updates']} updates",
                flush=True,
            )
        bleu, chrf = map(statistics.mean, zip(*rows, strict=True))
        print(f"{arm}, mean of {len(rows)}: BLEU {bleu:.2f}, chrF {chrf:.2f}", flush=True)


if __name__ == "__main__":
    main()
