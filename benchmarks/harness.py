"""What the benchmarks share: the public data, running a config, and measuring CPU time."""

import itertools
import json
import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import yaml
from sacrebleu.metrics import BLEU, CHRF

from mtgraph.corpus.formats import aligned

MULTI30K_STEMS = {"val": "val", "test": "test_2016_flickr"}


def public_data():
    if not (folder := os.environ.get("MTGRAPH_TEST_DATA")):
        sys.exit("set MTGRAPH_TEST_DATA to the folder that holds data/; see docs/benchmarks.md")
    return Path(folder).resolve() / "data"


def real_pairs(count):
    """English-German captions and news, repeated as often as it takes."""
    stems = [public_data() / name for name in ("multi30k/train", "ntrex/news")]
    sets = (aligned.read_files(stem.with_suffix(".en"), stem.with_suffix(".de")) for stem in stems)
    return itertools.islice(itertools.cycle(itertools.chain(*sets)), count)


def write_pairs(stem, pairs):
    with stem.with_suffix(".en").open("w") as english, stem.with_suffix(".de").open("w") as german:
        for src, trg in pairs:
            english.write(f"{src}\n")
            german.write(f"{trg}\n")


def multi30k_config(**sections):
    folder = public_data() / "multi30k"
    sets = {"train": "train", "devtest": "val", "test": "test_2016_flickr"}
    experiment = {"src": "en", "trg": "de", "spm-vocab-size": 4000} | sections.pop("experiment", {})
    datasets = {role: [f"file_{folder}/{name}.[LANG]"] for role, name in sets.items()}
    return {"experiment": experiment, "datasets": datasets, **sections}


def multi30k_scores(model, part):
    """Return the BLEU and the chrF of `mtgraph translate`, on `val` or on `test`."""
    stem = public_data() / "multi30k" / MULTI30K_STEMS[part]
    command = [sys.executable, "-m", "mtgraph", "translate", model]
    translated = subprocess.check_output(command, input=stem.with_suffix(".en").read_bytes())
    references = [stem.with_suffix(".de").read_text().splitlines()]
    hypotheses = translated.decode().splitlines()
    return [metric.corpus_score(hypotheses, references).score for metric in (BLEU(), CHRF())]


def run(config, work_dir, *arguments):
    """Runs a config, given by name or as data. Returns the output folders of each kind."""
    if isinstance(config, dict):
        Path(work_dir).mkdir(parents=True, exist_ok=True)
        path = Path(work_dir) / "benchmark.yml"
        path.write_text(yaml.safe_dump(config))
        config = path
    command = [sys.executable, "-m", "mtgraph", "run", config, "--json", "--work-dir", work_dir]
    outputs = {}
    for task in json.loads(subprocess.check_output([*command, *arguments]))["tasks"]:
        outputs.setdefault(task["kind"], []).append(Path(task["artifacts"]))
    return outputs


def read_json(path):
    return json.loads(path.read_text())


@contextmanager
def cpu_time():
    """Of this process and of the children that it has waited for."""

    def used():
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    measured, start = SimpleNamespace(seconds=None), used()
    yield measured
    measured.seconds = used() - start
