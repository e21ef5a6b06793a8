"""Counts the real translations that the rules for an endpoint's replies would drop.

Each reference is judged as if it were the reply to its source, in both directions. The rules were
shaped on the development sets, and the test sets were only measured.
"""

import argparse
import os
from collections import Counter
from pathlib import Path

import langcodes
import zstandard

from mtgraph.inference import chatter


def lines(path):
    return path.read_text(encoding="utf-8").rstrip("\n").split("\n")


def development_sets(data):
    with zstandard.open(data / "tatoeba/en-de.tsv.zst", "rt", encoding="utf-8") as file:
        yield "Tatoeba", "de", [line.rstrip("\n").split("\t")[:2] for line in file]
    sides = (lines(data / f"wmt22/generaltest2022.en-de.{end}") for end in ("src.en", "ref.A.de"))
    yield "WMT22", "de", list(zip(*sides, strict=True))


def test_sets(data):
    sides = (lines(data / f"multi30k/train.{language}") for language in ("en", "de"))
    yield "Multi30k", "de", list(zip(*sides, strict=True))
    for language in ("de", "hi", "ja", "no", "ru", "zh"):
        sides = (lines(data / f"ntrex/news.{each}") for each in ("en", language))
        yield "NTREX", language, list(zip(*sides, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="use the development sets")
    parser.add_argument("--show", action="store_true", help="print each dropped translation")
    options, data = parser.parse_args(), Path(os.environ["MTGRAPH_TEST_DATA"]) / "data"
    for name, other, pairs in (development_sets if options.development else test_sets)(data):
        for src, trg, step in (("en", other, 1), (other, "en", -1)):
            labels = [langcodes.get(language).display_name() for language in (src, trg)]
            labels.append(langcodes.get(trg).autonym())
            reasons = Counter()
            for source, reference in (pair[::step] for pair in pairs):
                if reason := chatter.judged(reference, source.strip(), trg, labels)[1]:
                    reasons[reason] += 1
                    if options.show:
                        print(f"  {reason}: {source!r} -> {reference!r}")
            print(f"{name} {src}-{trg}: {reasons.total()} of {len(pairs):,} {dict(reasons)}")


if __name__ == "__main__":
    main()
