"""Is a sentence in the language claimed for it? Each NTREX file is put to each claim."""

import itertools
import statistics

import polars as pl
import py3langid
from harness import public_data

from mtgraph.corpus.text import read_lines
from mtgraph.filters.language_id import LanguageCheck
from mtgraph.text.normalize import normalize_lines


def main():
    files = sorted((public_data() / "ntrex").glob("news.*"))
    texts = {path.suffix[1:]: normalize_lines(list(read_lines(path))) for path in files}
    guesses = {code: [py3langid.classify(line)[0] for line in texts[code]] for code in texts}
    rejected = {
        "mtgraph": lambda real, claim: LanguageCheck(claim).foreign(pl.Series(texts[real])).mean(),
        "py3langid": lambda real, claim: statistics.mean(g != claim for g in guesses[real]),
    }
    for name, share in rejected.items():
        kept = 1 - statistics.mean(share(code, code) for code in texts)
        dropped = statistics.mean(itertools.starmap(share, itertools.permutations(texts, 2)))
        print(f"{name:<12}keeps {kept:.2%}, drops {dropped:.2%}, mean {(kept + dropped) / 2:.2%}")


if __name__ == "__main__":
    main()
