"""Whether `nano` follows terms that it never saw, and what learning that costs other sentences.

The translations in glossary.tsv are model-labelled. Any that the training text holds is left out.
Choose settings on `val`, and then score `test`.
"""

import argparse
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from distillation import CONTROL, ONE_CORE, trusting
from harness import MULTI30K_STEMS, cpu_time, multi30k_config, public_data, run
from sacrebleu.metrics import CHRF

from mtgraph.config.settings.base import LanguagePair
from mtgraph.inference.decoders import native
from mtgraph.inference.decoders.base import Options
from mtgraph.models.tokenizers.term_markers import annotated, filled
from mtgraph.text.glossary import Glossary

GLOSSARY = Path(__file__).with_suffix(".tsv").resolve()
# Annotated pairs are longer, so for equal compute an epoch holds only this share of the pairs.
EQUAL_COMPUTE = 0.99
ADJECTIVES = {"purple", "brown", "yellow", "small", "large", "elderly"}


def trained(arm, seed, folder):
    config = multi30k_config(experiment={"seed": seed}, teacher=CONTROL, resources=ONE_CORE)
    trusting(config)
    if arm == "glossary":
        config["datasets"]["glossary"] = [f"file_{GLOSSARY}"]
        config["datasets"]["train"][0]["weight"] = EQUAL_COMPUTE
    run(config, folder, "--target=tokenize")
    with cpu_time() as used:
        model = run(config, folder, "--target=train-teacher")["train-teacher"][0] / "model"
    print(f"{arm}, seed {seed}: {used.seconds:.0f} CPU-seconds of training; {model}", flush=True)
    return model


def lines_of(name):
    return (public_data() / "multi30k" / name).read_text().splitlines()


def unseen_glossary():
    text = "\n".join(lines_of("train.de")).lower()
    rows = [line.split("\t") for line in GLOSSARY.read_text().splitlines()[1:]]
    return Glossary("en", "de", (row for row in rows if row[1].lower() not in text))


def scores(model, glossary, part, follows_terms):
    sources, references = (lines_of(f"{MULTI30K_STEMS[part]}.{side}") for side in ("en", "de"))
    with tempfile.TemporaryDirectory() as scratch:
        plain, guided = (
            native.create(model, Options(4, 1, Path(tempfile.mkdtemp(dir=scratch)), glossary=own))
            for own in (None, glossary)
        )
        without = plain.translate(sources)
        terms = {row: own for row, line in enumerate(sources) if (own := glossary.find(line))}
        final = guided.translate([sources[row] for row in terms])
        # The model's own answer when it is given all the terms, before any check or second resort.
        given = [(sources[row], [term[:3] for term in own]) for row, own in terms.items()]
        asked = [annotated(*each, LanguagePair("en", "de")) for each in given]
        raw = plain.hypotheses(asked) if follows_terms else []
        answers = [filled(best, *each) for (best, *_), each in zip(raw, given, strict=False)]

    def chrf(rows, translations):
        return CHRF().corpus_score(translations, [[references[row] for row in rows]]).score

    def present(translations):
        lost = sum(map(len, map(glossary.lost, terms.values(), translations)))
        return 100 - 100 * lost / sum(map(len, terms.values()))

    free = [row for row in range(len(sources)) if row not in terms]
    found = {
        "terms": sum(map(len, terms.values())),
        "sentences without terms": len(free),
        "their chrF": chrf(free, [without[row] for row in free]),
        "chrF of all, given no glossary": chrf(range(len(sources)), without),
        "chrF of those with terms": chrf(terms, final),
        "% of terms in the end": present(final),
    }
    if answers:
        found["% by the model itself"] = present(answers)
        found |= inflected(glossary, terms.values(), answers)
    return found


def inflected(glossary, terms, answers):
    """Return how often a term that was followed got an ending, by what the source has."""
    followed, changed = Counter(), Counter()
    listed = {term for term, _ in glossary.pairs()}
    for own, answer in zip(terms, answers, strict=True):
        words = f" {''.join(c if c.isalpha() else ' ' for c in answer)} "
        for term in (term for term in own if not glossary.lost([term], answer)):
            kind = "singulars" if term.text.lower() in listed else "plurals"
            kind = "adjectives" if term.text.lower() in ADJECTIVES else kind
            followed[kind] += 1
            changed[kind] += f" {term.translation} " not in words
    return {f"% of {kind} inflected": 100 * changed[kind] / followed[kind] for kind in followed}


def shown(found):
    return "; ".join(f"{name} {round(value, 2):g}" for name, value in found.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--score", choices=MULTI30K_STEMS, default="test")
    for arm in (arms := ("control", "glossary")):
        parser.add_argument(f"--{arm}", nargs="*", type=Path, help="models from an earlier call")
    given, glossary = parser.parse_args(), unseen_glossary()
    print(f"{len(list(glossary.pairs()))} terms whose translations training never saw")
    for arm in arms:
        if (models := getattr(given, arm)) is None:
            models = [trained(arm, seed, given.work_dir.resolve()) for seed in given.seeds]
        rows = [scores(model, glossary, given.score, arm == "glossary") for model in models]
        for number, row in enumerate(rows, 1):
            print(f"{arm} {number}, on {given.score}: {shown(row)}", flush=True)
        if rows:
            means = {name: statistics.mean(row[name] for row in rows) for name in rows[0]}
            print(f"{arm}, mean of {len(rows)}: {shown(means)}", flush=True)


if __name__ == "__main__":
    main()
