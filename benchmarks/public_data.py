"""Downloads and prepares the public corpora of the benchmarks. Usage: FOLDER

Afterwards, set MTGRAPH_TEST_DATA to FOLDER. docs/benchmarks.md credits the corpora's makers.
"""

import csv
import gzip
import io
import itertools
import json
import random
import re
import sys
import tempfile
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

import zstandard

from mtgraph.events import Events
from mtgraph.tools.download import download

MULTI30K = "multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a"
NTREX = "MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf"
PARACRAWL = "paracrawl/human-evaluations/677ccfa70e11e6254e2db232869ae49db188379e"
MQM = "google/wmt-mqm-human-evaluation/7fadea281aff8db61cc72fc3d469a4dca78b82a6"
WMT22 = "wmt-conference/wmt22-news-systems/20240a2e96a50e823ea8cdf37fd8af52547146e3"
# manythings.org keeps only its latest selection. This is a copy of that of April 2018.
TATOEBA = "jhamburg/dats6450_nlp/fc38d83c4353d753fb9b34d98e945cbc5fab2811"

NTREX_FILES = {
    "en": "src.eng",
    "de": "ref.deu",
    "hi": "ref.hin",
    "ja": "ref.jpn",
    "no": "ref.nob",
    "ru": "ref.rus",
    "zh": "ref.zho-CN",
}
WMT22_FILES = {
    "references": ["en-de.ref.A.de", "en-zh.ref.A.zh"],
    "system-outputs": ["en-de.hyp.Online-B.de", "en-zh.hyp.Online-B.zh"],
}
TEST_TALK = "talk.6"
LEAST_DIFFERENCE = 4  # between the penalties of a preference's two translations
MOST_PREFERENCES_OF_A_SOURCE = 10


def fetched(commit, path):
    with tempfile.TemporaryDirectory() as folder:
        url = f"https://raw.githubusercontent.com/{commit}/{path}"
        return download(url, Path(folder), Events(Path(folder) / "events")).read_bytes()


def multi30k():
    for language in ("en", "de"):
        for part in ("train", "val", "test_2016_flickr"):
            raw = fetched(MULTI30K, f"data/task1/raw/{part}.{language}.gz")
            yield f"multi30k/{part}.{language}", gzip.decompress(raw)
            name = f"{part}.lc.norm.tok.{language}"
            yield f"multi30k/{name}", fetched(MULTI30K, f"data/task1/tok/{name}")
        paths = (f"data/task2/raw/train.{number}.{language}.gz" for number in range(1, 6))
        texts = (gzip.decompress(fetched(MULTI30K, path)) for path in paths)
        captions = [line + b"\n" for text in texts for line in text.splitlines()]
        random.Random(language).shuffle(captions)
        yield f"multi30k/mono.{language}.zst", zstandard.compress(b"".join(captions))


def ntrex():
    for language, name in NTREX_FILES.items():
        yield f"ntrex/news.{language}", fetched(NTREX, f"NTREX-128/newstest2019-{name}.txt")


def tatoeba():
    with zipfile.ZipFile(io.BytesIO(fetched(TATOEBA, "deu-eng.zip"))) as archive:
        yield "tatoeba/en-de.tsv.zst", zstandard.compress(archive.read("deu.txt"))


def paracrawl():
    """Keep the two texts, Bicleaner's score and the label."""
    lines = fetched(PARACRAWL, "paracrawl-v3-validation-data/sorted.en-de").splitlines()
    rows = (line.split(b"\t") for line in lines)
    yield "paracrawl/en-de.tsv", b"".join(b"\t".join([*r[2:4], *r[6:8]]) + b"\n" for r in rows)


def wmt22():
    for folder, names in WMT22_FILES.items():
        for name in (f"generaltest2022.{name}" for name in names):
            yield f"wmt22/{name}", fetched(WMT22, f"txt/{folder}/{name}")


def penalty(error):
    """Weigh one error of an MQM rating as Freitag et al. (2021) do."""
    if error["severity"] == "Minor":
        return 0.1 if error["category"] == "Fluency/Punctuation" else 1
    return 5 if error["severity"] == "Major" else 0


def preferences():
    """Pair translations of one sentence whose penalties are far apart. One talk is the test set."""
    table = io.StringIO(fetched(MQM, "ted/ende/mqm_ted_ende.tsv").decode())
    penalties = defaultdict(Counter)
    for error in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
        source, target = (re.sub("</?v>", "", error[side]) for side in ("source", "target"))
        penalties[error["doc"], error["seg_id"], source][error["system"], target] += penalty(error)

    parts, generator = {"train": [], "test": []}, random.Random(1)
    for (talk, _, source), by_system in penalties.items():
        by_text = defaultdict(list)
        for (_, target), points in by_system.items():
            by_text[target].append(points)
        means = {target: sum(points) / len(points) for target, points in by_text.items()}
        pairs = itertools.combinations(means, 2)
        apart = [pair for pair in pairs if abs(means[pair[0]] - means[pair[1]]) >= LEAST_DIFFERENCE]
        for pair in generator.sample(apart, min(len(apart), MOST_PREFERENCES_OF_A_SOURCE)):
            first, second = generator.sample(pair, 2)
            row = {"input_text": source, "candidate_0": first, "candidate_1": second}
            row["choice"] = int(means[second] < means[first])
            parts["test" if talk == TEST_TALK else "train"].append(json.dumps(row) + "\n")
    for part, rows in parts.items():
        yield f"preferences/ted-en-de.{part}.jsonl", "".join(rows).encode()


def main(folder):
    for corpus in (multi30k, ntrex, tatoeba, paracrawl, wmt22, preferences):
        for name, data in corpus():
            path = Path(folder) / "data" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            print(f"{len(data):>11,}  {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
