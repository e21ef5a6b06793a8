"""The shipped Multi30k recipe, scored as the published results are. Usage: WORK_DIR [--set ...]"""

import sys

import yaml
from harness import cpu_time, public_data, read_json, run
from sacrebleu.metrics import BLEU

from mtgraph.shipped import shipped


def main(work_dir, *arguments):
    config = yaml.safe_load((shipped("configs") / "multi30k.yml").read_text())
    folder = public_data() / "multi30k"
    for [entry] in config["datasets"].values():
        entry["name"] = f"file_{folder}/{entry['name'].rpartition('/')[2]}"
        del entry["sha256"]
    with cpu_time() as used:
        outputs = run(config, work_dir, *arguments)

    hypotheses = (outputs["evaluate"][0] / "hypotheses.txt").read_text().splitlines()
    references = (folder / "test_2016_flickr.lc.norm.tok.de").read_text().splitlines()
    bleu = BLEU(tokenize="none", force=True).corpus_score(hypotheses, [references])
    seconds = read_json(outputs["train-teacher"][0].parent / "manifest.json")["seconds"]
    print(f"test 2016: {bleu}")
    print(f"training took {seconds / 60:.0f} minutes; the run {used.seconds / 60:.0f} CPU-minutes")


if __name__ == "__main__":
    main(*sys.argv[1:])
