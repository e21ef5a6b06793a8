"""The quick start's scores, beside two systems that learn nothing. Usage: WORK_DIR [OPTION...]"""

import sys

from harness import cpu_time, read_json, run


def main(work_dir, *arguments):
    with cpu_time() as used:
        outputs = run("quickstart", work_dir, *arguments)
    rows = {
        path.parent.name: read_json(path) for path in outputs["lookup"][0].rglob("metrics.json")
    }
    for folder in outputs["evaluate"]:
        metrics = read_json(folder / "metrics.json")
        rows[metrics["model"]] = metrics

    [size] = read_json(outputs["merge"][0] / "stats.json")["test"]
    print(f"{size} held-out pairs; {used.seconds / 60:.1f} CPU-minutes")
    for name, scores in rows.items():
        print(f"{name:<16}BLEU {scores['bleu']['score']:5.1f}  chrF {scores['chrf']['score']:5.1f}")
    tuning = read_json(outputs["rl-finetune"][0] / "stats.json")
    ratios = " to ".join(f"{point['length-ratio']:.2f}" for point in tuning["validation"])
    print(f"RL: {tuning['verdict']}; the length ratio went from {ratios}")
    for kind in ("dataset", "clean", "bicleaner"):
        kept = sum(read_json(folder / "stats.json")["kept"] for folder in outputs[kind])
        print(f"pairs after {kind}: {kept}")


if __name__ == "__main__":
    main(*sys.argv[1:])
