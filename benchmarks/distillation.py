"""A `nano` student beside the same shape trained on Multi30k's references for as long.

The teacher is trained on those references too. Choose settings on `val`, and then score `test`.
"""

import argparse
import statistics
from pathlib import Path

from harness import MULTI30K_STEMS, cpu_time, multi30k_config, multi30k_scores, public_data, run

TEACHER = {"model": "nano", "epochs": 8, "dropout": 0.1, "weight-decay": 0.1}
CONTROL = {"model": "nano", "epochs": 3}
STUDENT = {"model": "nano", "epochs": 1, "augment": {}}  # The control is not augmented either.
MONOLINGUAL_SENTENCES = 53_000  # with which both train for about as long
ONE_CORE = {"cores": 1}


def control(seed, _):
    config = multi30k_config(experiment={"seed": seed}, teacher=CONTROL, resources=ONE_CORE)
    return config, "tokenize", "train-teacher", "train-teacher"


def student(seed, teacher):
    config = multi30k_config(
        experiment={"seed": seed, "mono-max-sentences-src": MONOLINGUAL_SENTENCES},
        teacher={"model": str(teacher), "epochs": 0},
        distillation={"candidates": 4},
        student=STUDENT,
        resources=ONE_CORE,
    )
    config["datasets"]["mono-src"] = [f"file_{public_data()}/multi30k/mono.en.zst"]
    return config, "align", "train-student", "quantize"


ARMS = {"control": control, "student": student}


def trusting(config):
    """Without scoring, which depends on the seed, the teacher translates the text only once."""
    [name] = config["datasets"]["train"]
    config["datasets"]["train"] = [{"name": name, "trusted": True}]
    return config


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--teacher", type=Path, help="the teacher's folder, from an earlier call")
    parser.add_argument("--arms", nargs="*", choices=ARMS, default=list(ARMS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--score", choices=MULTI30K_STEMS, default="test")
    given = parser.parse_args()
    folder, teacher = given.work_dir.resolve(), given.teacher
    if not teacher:
        config = trusting(multi30k_config(teacher=TEACHER, resources=ONE_CORE))
        teacher = run(config, folder, "--target=train-teacher")["train-teacher"][0] / "model"
    bleu, chrf = multi30k_scores(teacher, given.score)
    print(f"teacher: BLEU {bleu:.2f}, chrF {chrf:.2f} on {given.score}; {teacher}", flush=True)
    for arm in given.arms:
        rows = []
        for seed in given.seeds:
            config, before, training, last = ARMS[arm](seed, teacher.resolve())
            run(trusting(config), folder, f"--target={before}")
            with cpu_time() as used:
                run(config, folder, f"--target={training}")
            model = run(config, folder, f"--target={last}")[last][0] / "model"
            rows.append(multi30k_scores(model, given.score))
            scores = f"BLEU {rows[-1][0]:.2f}, chrF {rows[-1][1]:.2f} on {given.score}"
            print(f"{arm}, seed {seed}: {scores}, after {used.seconds:.0f} CPU-seconds", flush=True)
        bleu, chrf = map(statistics.mean, zip(*rows, strict=True))
        print(f"{arm}, mean of {len(rows)}: BLEU {bleu:.2f}, chrF {chrf:.2f}", flush=True)


if __name__ == "__main__":
    main()
