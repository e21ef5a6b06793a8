"""Time and peak memory of each data step, at one and at ten million pairs."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from harness import public_data, real_pairs, write_pairs

SIZES = (1_000_000, 10_000_000)


def distinct(pairs):
    """A word of its own at the end of each, so that merge has to remember them all."""
    as_letters = str.maketrans("0123456789", "aeioubdklm")
    for number, (src, trg) in enumerate(pairs):
        word = str(number).translate(as_letters)
        yield f"{src} {word}", f"{trg} {word}"


def measure(folder, kind):
    """CPU-seconds and bytes of a run in which only this kind is not cached."""
    command = [sys.executable, "-m", "mtgraph", "run", "run.yml", "--json", "--target", kind]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        tasks = json.load(process.stdout)["tasks"]
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    assert {task["kind"] for task in tasks if task["state"] == "done"} == {kind}
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def main():
    reserved = [f"file_{public_data()}/multi30k/val.[LANG]"]
    config = {
        "experiment": {"src": "en", "trg": "de", "bicleaner": {"default-threshold": 0}},
        "datasets": {"train": ["file_pairs.[LANG]"], "devtest": reserved, "test": reserved},
        "resources": {"cores": 1},
    }
    merge_peaks = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            (Path(name) / "run.yml").write_text(yaml.safe_dump(config))
            write_pairs(Path(name) / "pairs", distinct(real_pairs(size)))
            for kind in ("dataset", "clean", "bicleaner", "merge"):
                seconds, peak = measure(name, kind)
                print(f"{size:>11,} {kind:<10}{seconds:7.1f} CPU-s {peak >> 20:6} MiB", flush=True)
            merge_peaks.append(peak)
    further = (merge_peaks[1] - merge_peaks[0]) / (SIZES[1] - SIZES[0])
    print(f"merge: {further:.1f} bytes per further pair")


if __name__ == "__main__":
    main()
