"""Peak memory of each monolingual step at two sizes, and what it costs to kill a shard."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from harness import multi30k_config, real_pairs, run
from scaling import distinct, measure

SIZES = (100_000, 1_000_000)
KINDS = ("dataset", "clean-mono", "merge-mono", "back-translate", "merge-synthetic")
# A model takes as much memory for any amount of text, so one that translates quickly will do.
SMALL = {"encoder-layers": 1, "decoder-layers": 1, "width": 64, "feed-forward": 128, "heads": 2}
UNSCORED = {"bicleaner": {"default-threshold": 0}}


def backward_model(folder):
    config = multi30k_config(
        experiment={"src": "de", "trg": "en", "spm-vocab-size": 2000, **UNSCORED},
        teacher={"model": "nano", "epochs": 1, **SMALL},
        resources={"cores": 1},
    )
    return run(config, folder, "--target=train-teacher")["train-teacher"][0] / "model"


def command(kind):
    return [sys.executable, "-m", "mtgraph", "run", "run.yml", f"--target={kind}"]


def project(folder, size, backward):
    """Writes a config and its text, and runs the tasks that do not depend on that text."""
    folder.mkdir()
    with (folder / "text.de").open("w") as text:
        text.writelines(f"{german}\n" for _, german in distinct(real_pairs(size)))
    config = multi30k_config(
        experiment=UNSCORED, backward={"model": str(backward)}, resources={"cores": 1}
    )
    config["back-translation"] = {"shards": 1, "search": "beam", "beam-size": 1}
    config["datasets"]["mono-trg"] = ["file_text.de"]
    (folder / "run.yml").write_text(yaml.safe_dump(config))
    for kind in ("merge", "pretrained"):
        subprocess.run(command(kind), cwd=folder, check=True, capture_output=True)
    return folder


def translations(folder):
    [path] = folder.glob(".mtgraph/store/**/hypotheses.zst")
    return path.read_bytes()


def seconds_lost_to_a_kill(folder, line):
    """From the second start until it has saved more than the first, which was killed at `line`."""
    with subprocess.Popen(command("back-translate"), cwd=folder) as process:
        wait_for(line, folder, process)
        process.kill()
    start = time.perf_counter()
    with subprocess.Popen(command("back-translate"), cwd=folder) as process:
        wait_for(lines_saved(folder) + 1, folder, process)
        return time.perf_counter() - start


def wait_for(lines, folder, process):
    while lines_saved(folder) < lines:
        assert process.poll() is None
        time.sleep(0.2)


def lines_saved(folder):
    journals = folder.glob(".mtgraph/checkpoints/*/hypotheses.txt")
    return sum(path.read_bytes().count(b"\n") for path in journals)


def main():
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        backward = backward_model(root / "backward")
        killed = project(root / "killed", SIZES[0], backward)
        print(f"a kill costs {seconds_lost_to_a_kill(killed, SIZES[0] // 2):.1f} s", flush=True)
        for size in SIZES:
            folder = project(root / str(size), size, backward)
            for kind in KINDS:
                seconds, peak = measure(folder, kind)
                print(f"{size:>9,} {kind:<16}{seconds:7.1f} CPU-s {peak >> 20:6} MiB", flush=True)
            if size == SIZES[0]:
                print(f"the same bytes: {translations(killed) == translations(folder)}", flush=True)


if __name__ == "__main__":
    main()
