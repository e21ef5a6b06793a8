"""BLEU of captions that come one, two or five to a line. Usage: WORK_DIR

BLEU itself rises when lines are joined, since a word may then match in a neighbouring caption. So
each score stands beside that of the single captions' translations, joined in the same way.
"""

import subprocess
import sys

from harness import multi30k_config, public_data, run
from sacrebleu import corpus_bleu


def joined(lines, count):
    return [" ".join(lines[start : start + count]) for start in range(0, len(lines), count)]


def translate(model, lines):
    command = [sys.executable, "-m", "mtgraph", "translate", model]
    return subprocess.check_output(command, input="\n".join(lines), encoding="utf-8").splitlines()


def compare(model):
    stem = public_data() / "multi30k" / "test_2016_flickr"
    sources, references = (stem.with_suffix(s).read_text().splitlines() for s in (".en", ".de"))
    singles = translate(model, sources)
    unfinished = sum(not source.endswith((".", "!", "?", '"')) for source in sources)
    print(f"{len(sources)} captions, of which {unfinished} have no full stop")
    print(f"1 to a line: BLEU {corpus_bleu(singles, [references]).score:.2f}")
    for count in (2, 5):
        together, apart = (
            corpus_bleu(hypotheses, [joined(references, count)]).score
            for hypotheses in (translate(model, joined(sources, count)), joined(singles, count))
        )
        print(f"{count} to a line: BLEU {together:.2f}, and {apart:.2f} if translated one by one")


def main(work_dir, *arguments):
    config = multi30k_config(teacher={"model": "nano", "epochs": 1})
    [output] = run(config, work_dir, "--target", "train-teacher", *arguments)["train-teacher"]
    compare(output / "model")


if __name__ == "__main__":
    main(*sys.argv[1:])
