"""Training beside Marian, on one core. Usage: WORK_DIR [throughput] [quality] [memory]"""

import subprocess
import sys
import time
from pathlib import Path

import psutil
import torch
import yaml
from harness import cpu_time, multi30k_config, read_json, real_pairs, run, write_pairs

from mtgraph.corpus.segments import read_segments
from mtgraph.models.architecture import Architecture
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.networks.transformer import Transformer
from mtgraph.models.tokenizers.vocabulary import Vocabularies

ONE_CORE = {"resources": {"cores": 1}}
UNSCORED = {"bicleaner": {"default-threshold": 0}}
TEACHERS = {
    "Marian": {"engine": "marian"},
    "mtgraph, AdamW in float32": {"optimizer": "adamw", "precision": "float32"},
    "mtgraph, Muon in float32": {"optimizer": "muon", "precision": "float32"},
    "mtgraph at its defaults": {},  # Muon, in bfloat16 if the CPU has instructions for it
}
# The best of four trials; see docs/benchmarks.md.
MARIAN_TUNED = {"lr-warmup": 400, "lr-decay-inv-sqrt": 400, "valid-mini-batch": 64}


def timed(config, work_dir):
    """The outputs, and the CPU-seconds of training alone."""
    start = "vocab" if config["teacher"]["model"] == "nano" else "pretrained"
    for kind in ("merge", start):
        run(config, work_dir, f"--target={kind}")
    with cpu_time() as overhead:
        run(config, work_dir, "--target=merge")
    with cpu_time() as used:
        outputs = run(config, work_dir, "--target=train-teacher")
    return outputs, used.seconds - overhead.seconds


def untrained(work_dir):
    """3 + 3 layers of width 256, with 8,000 pieces."""
    folder = Path(work_dir).absolute() / "start"
    config = multi30k_config(experiment=UNSCORED | {"spm-vocab-size": 8000})
    pieces = Vocabularies.load(run(config, work_dir, "--target=vocab")["vocab"][0])
    shape = Architecture(len(pieces.trg), 3, 3, width=256, feed_forward=1024, heads=4)
    model = StoredModel("en", "de", shape, Transformer(shape).weights(), pieces)
    if not folder.exists():
        model.save(folder)
    return folder, model


def from_start(folder, **teacher):
    config = multi30k_config(
        experiment=UNSCORED, teacher={"model": str(folder), **teacher}, **ONE_CORE
    )
    del config["experiment"]["spm-vocab-size"]
    config["datasets"]["devtest"] = [{"name": config["datasets"]["devtest"][0], "limit": 20}]
    return config


def sgemm_flops():
    torch.set_num_threads(1)
    left, right = torch.randn(4000, 256), torch.randn(256, 1024)
    product = left @ right
    with cpu_time() as used:
        for _ in range(200):
            torch.mm(left, right, out=product)
    return 200 * 2 * 4000 * 256 * 1024 / used.seconds


def throughput(work_dir):
    """From the difference between one epoch and five, which leaves out the start-up."""
    folder, model = untrained(work_dir)
    rates, ceilings = {}, []
    for name, teacher in TEACHERS.items():
        seconds = []
        for epochs in (1, 5):
            config = from_start(
                folder, epochs=epochs, dropout=0.1, **{"batch-tokens": 4000}, **teacher
            )
            config["datasets"]["train"] = [{"name": config["datasets"]["train"][0], "limit": 2000}]
            outputs, used = timed(config, work_dir)
            seconds.append(used)
        source, target = (
            sum(map(len, model.vocabularies.src.encode(list(read_segments(path)))))
            for path in (outputs["merge"][0] / f"corpus.{side}.zst" for side in ("en", "de"))
        )
        rates[name] = 4 * target / (seconds[1] - seconds[0])
        # Each weight takes six operations for each token that passes through it.
        weights = {name: w.size for name, w in model.weights.items() if w.ndim == 2}
        of_source = ("encoder", "context.key", "context.value")
        operations = sum(
            6 * size * (source if any(part in name for part in of_source) else target)
            for name, size in weights.items()
        )
        ceilings.append(sgemm_flops() * target / operations)
    ceiling = sum(ceilings) / len(ceilings)
    for name, rate in rates.items():
        shares = f"{rate / rates['Marian']:.2f} times Marian, {rate / ceiling:.0%} of sgemm"
        print(f"{name}: {rate:,.0f} target tokens per CPU-second, {shares}")
    print(f"ceiling: {ceiling:,.0f}", flush=True)


def quality(work_dir):
    """`nano`, until greedy chrF on the validation set is 55."""
    marian = {"engine": "marian", "epochs": 6, "averaging": 0.99, "validate-every": 250}
    for name, teacher, arguments in [
        ("mtgraph", {"epochs": 2}, {}),
        ("Marian", marian, MARIAN_TUNED),
    ]:
        config = multi30k_config(
            experiment=UNSCORED | {"best-model": "chrf"},
            teacher={"model": "nano", **teacher},
            **{"marian-args": {"training-teacher": arguments}} | ONE_CORE,
        )
        outputs, seconds = timed(config, work_dir)
        stats = read_json(outputs["train-teacher"][0] / "stats.json")
        scores = [
            (p["step"], p["validation_chrf"]) for p in stats["curve"] if "validation_chrf" in p
        ]
        step, score = next(((step, score) for step, score in scores if score >= 55), scores[-1])
        print(
            f"{name}: chrF {score:.1f} after {seconds * step / stats['updates']:.0f} CPU-seconds",
            flush=True,
        )


def memory(work_dir):
    """The training process's peak without its mapped files, through 30 seconds of training."""
    folder, _ = untrained(work_dir)
    for count in (100_000, 1_000_000):
        stem = Path(work_dir).absolute() / f"pairs-{count}"
        write_pairs(stem, ((f"{s} {n}", f"{t} {n}") for n, (s, t) in enumerate(real_pairs(count))))
        config = from_start(folder, **{"max-hours": 30 / 3600})
        config["datasets"]["train"] = [{"name": f"file_{stem}.[LANG]", "trusted": True}]
        run(config, work_dir, "--target=merge")
        (path := stem.with_suffix(".yml")).write_text(yaml.safe_dump(config))
        command = ["-m", "mtgraph", "run", path, "--target=train-teacher", "--work-dir", work_dir]
        runner, peak = psutil.Popen([sys.executable, *command], stdout=subprocess.DEVNULL), 0
        while runner.poll() is None:
            try:
                sizes = [child.memory_info() for child in runner.children()]
            except psutil.NoSuchProcess:
                continue
            peak = max([peak, *(size.rss - size.shared for size in sizes)])
            time.sleep(0.1)
        assert runner.returncode == 0
        print(f"{count:,} pairs: {peak / 2**20:.0f} MiB", flush=True)


if __name__ == "__main__":
    for part in sys.argv[2:] or ["throughput", "quality", "memory"]:
        globals()[part](sys.argv[1])
