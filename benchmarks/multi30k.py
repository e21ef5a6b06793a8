"""`nano` for two epochs of Multi30k, scored on test 2016. Usage: WORK_DIR"""

import sys

from harness import multi30k_config, read_json, run


def main(work_dir):
    config = multi30k_config(teacher={"model": "nano", "epochs": 2}, resources={"cores": 1})
    outputs = run(config, work_dir)
    metrics = read_json(outputs["evaluate"][0] / "metrics.json")
    seconds = read_json(outputs["train-teacher"][0].parent / "manifest.json")["seconds"]
    print(f"BLEU {metrics['bleu']['score']:.1f}, chrF {metrics['chrf']['score']:.1f}")
    print(f"trained in {seconds:.0f} s on one core")


if __name__ == "__main__":
    main(*sys.argv[1:])
