"""Pairs per CPU-second, beside OpusFilter and beside zstd alone. Usage: OPUSFILTER_COMMAND"""

import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from harness import cpu_time, read_json, real_pairs, run, write_pairs

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.frames import read_blocks, write_blocks
from mtgraph.corpus.segments import Corpus

PAIRS = 500_000
THEIR_RULES = [
    {"LengthFilter": {"unit": "word", "min_length": 1, "max_length": 150}},
    {"LengthRatioFilter": {"unit": "char", "threshold": 3}},
    {"AlphabetRatioFilter": {"threshold": 0.5, "exclude_whitespace": True}},
    {"NonZeroNumeralsFilter": {"threshold": 0.1}},
]
THEIR_LANGUAGE_ID = {"LangidFilter": {"languages": ["en", "de"], "thresholds": [0, 0]}}


def theirs(command, folder, filters):
    files = {"inputs": ["pairs.en", "pairs.de"], "outputs": ["kept.en", "kept.de"]}
    steps = [{"type": "filter", "parameters": files | {"filters": filters}}]
    (folder / "opusfilter.yml").write_text(yaml.safe_dump({"steps": steps}))
    with cpu_time() as used:
        arguments = [command, "--overwrite", "opusfilter.yml"]
        subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
    return used.seconds, (folder / "kept.en").read_bytes().count(b"\n")


def ours(folder, language_id):
    config = {
        "experiment": {"src": "en", "trg": "de", "clean": {"language-id": language_id}},
        "datasets": {"train": ["file_pairs.[LANG]"]},
        "resources": {"cores": 1},
    }
    with cpu_time() as reading:
        [raw] = run(config, folder, "--target", "dataset")["dataset"]
    with cpu_time() as used:
        [cleaned] = run(config, folder, "--target", "clean")["clean"]
    return used.seconds, read_json(cleaned / "stats.json")["kept"], raw, reading.seconds


def show(name, seconds, kept=PAIRS):
    print(f"{name:<32}{PAIRS / seconds:>10,.0f} pairs per CPU-second, keeps {kept / PAIRS:.1%}")


def main(command):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_pairs(folder / "pairs", real_pairs(PAIRS))
        for language_id in (False, True):
            title = "with language ID" if language_id else "rules alone"
            seconds, kept, raw, reading = ours(folder, language_id)
            peer = theirs(command, folder, THEIR_RULES + [THEIR_LANGUAGE_ID] * language_id)
            if not language_id:
                show("mtgraph, reading the files", reading)
            show(f"mtgraph, {title}", seconds, kept)
            show(f"OpusFilter, {title}", *peer)
            print(f"  ratio {peer[0] / seconds:.1f}", flush=True)

        languages = LanguagePair("en", "de")
        with cpu_time() as used:
            write_blocks(Corpus.at(folder, languages), read_blocks(Corpus.at(raw, languages)))
        show("zstd in and out", used.seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
