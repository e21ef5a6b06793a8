"""Reinforcement learning, on one core. Usage: WORK_DIR PART, which is one of

gains SECTION             from `nano` after two epochs of Multi30k, for three seeds
control SECONDS SECTION   the first seed's teacher, trained on for as long; then RL from that one
rollouts                  sampling beside transformers' `generate`
preferences [ENCODER]     the reward model on the held-out talk

SECTION is the config's `rl` section, such as '{algorithm: grpo}'.
"""

import sys
from statistics import fmean

import torch
import transformers
import yaml
from harness import cpu_time, multi30k_config, public_data, read_json, run
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from mtgraph.config import registry
from mtgraph.corpus.segments import batched
from mtgraph.inference.generation import generate
from mtgraph.models import device
from mtgraph.models.networks import native


def config_of(seed, **sections):
    experiment = {"seed": seed, "bicleaner": {"default-threshold": 0}, "best-model": "chrf"}
    defaults = {"teacher": {"model": "nano", "epochs": 2}, "resources": {"cores": 1}}
    return multi30k_config(experiment=experiment, **defaults | sections)


def from_model(folder, teacher, **sections):
    config = config_of(1, teacher={"model": str(folder), **teacher}, **sections)
    del config["experiment"]["spm-vocab-size"]
    return config


def compared(config, work_dir, kind, base):
    """Prints the kind's model beside `base` on test 2016, and returns the gains."""
    run(config, work_dir, "--target=merge")
    with cpu_time() as used:
        run(config, work_dir, f"--target={kind}")
    outputs = run(config, work_dir, "--target=evaluate")
    texts = {
        read_json(folder / "metrics.json")["model"]: (folder / "hypotheses.txt")
        .read_text()
        .splitlines()
        for folder in outputs["evaluate"]
    }
    references = (public_data() / "multi30k/test_2016_flickr.de").read_text().splitlines()
    systems = [(name, texts[name]) for name in (base, kind)]
    metrics = {"chrF": CHRF(), "BLEU": BLEU()}
    _, results = PairedTest(systems, metrics, [references], test_type="bs")()
    pairs = [results["chrF2"], results["BLEU"]]
    told = (
        f"{name} {before.score:.2f} to {after.score:.2f} (p {after.p_value:.3f})"
        for name, (before, after) in zip(metrics, pairs, strict=True)
    )
    print(f"{kind}, {used.seconds:.0f} CPU-seconds: {', '.join(told)}", flush=True)
    return outputs, [after.score - before.score for before, after in pairs]


def gains(work_dir, section):
    found = []
    for seed in (1, 2, 3):
        config = config_of(seed, rl=yaml.safe_load(section))
        run(config, work_dir, "--target=train-teacher")
        found.append(compared(config, work_dir, "rl-finetune", "train-teacher")[1])
    chrf, bleu = map(fmean, zip(*found, strict=True))
    print(f"mean: chrF {chrf:+.2f}, BLEU {bleu:+.2f}")


def control(work_dir, seconds, section):
    [teacher] = run(config_of(1), work_dir, "--target=train-teacher")["train-teacher"]
    more = {"optimizer": "muon", "learning-rate": 3e-3, "batch-tokens": 1000, "dropout": 0.1}
    more |= {"epochs": 99, "max-hours": float(seconds) / 3600}
    outputs, _ = compared(
        from_model(teacher / "model", more), work_dir, "train-teacher", "pretrained"
    )
    converged = from_model(
        outputs["train-teacher"][0] / "model", {"epochs": 0}, rl=yaml.safe_load(section)
    )
    compared(converged, work_dir, "rl-finetune", "pretrained")


def rollouts(work_dir):
    """Eight samples for each of 16 prompts of like length, as in the default round."""
    device.claim(threads=1, gpus=0)
    outputs = run(config_of(1), work_dir, "--target=export")
    ours = native.load(outputs["train-teacher"][0] / "model")
    theirs = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        outputs["export"][0] / "huggingface"
    )
    lines = (public_data() / "multi30k/val.en").read_text().splitlines()[:480]
    seconds = {"mtgraph": 0.0, "transformers": 0.0}
    for sources in batched(sorted(ours.tokenizers.src.encode(lines), key=len), 16):
        with cpu_time() as used:
            generate(ours.network.eval(), sources, samples=8, temperature=0.7)
        seconds["mtgraph"] += used.seconds
        pad = theirs.config.pad_token_id
        given = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, sources)), True, pad)
        options = {"do_sample": True, "temperature": 0.7, "top_k": 0, "num_return_sequences": 8}
        with cpu_time() as used:
            theirs.generate(
                given,
                attention_mask=given != pad,
                num_beams=1,
                max_length=2 * given.shape[1] + 11,
                **options,
            )
        seconds["transformers"] += used.seconds
    for name, spent in seconds.items():
        ratio = seconds["transformers"] / spent
        print(f"{name}: {8 * len(lines) / spent:.0f} rollouts per CPU-second, {ratio:.1f} times")


def preferences(work_dir, encoder=registry.ENCODER):
    config = config_of(1, rl={"reward": {"learned": 1}, "encoder": encoder})
    stem = public_data() / "preferences/ted-en-de"
    config["datasets"]["preferences"] = [
        f"file_{stem}.train.jsonl",
        {"name": f"file_{stem}.test.jsonl", "held-out": True},
    ]
    print(
        read_json(run(config, work_dir, "--target=reward-model")["reward-model"][0] / "stats.json")
    )


if __name__ == "__main__":
    globals()[sys.argv[2]](sys.argv[1], *sys.argv[3:])
