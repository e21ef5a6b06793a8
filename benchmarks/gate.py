"""The gate's verdicts on 20 retrainings and 20 regressions, at its defaults. Usage: WORK_DIR

Whatever is in WORK_DIR already is not trained or translated again.
"""

import json
import statistics
import sys

from gate_models import Workshop, captions, regressions, short_captions
from harness import cpu_time, read_json

from mtgraph.config import measures
from mtgraph.metrics import gate
from mtgraph.metrics.measured import Measured
from mtgraph.metrics.measures.base import TestSet
from mtgraph.metrics.measuring import measure

SEEDS = range(101, 121)
SIZES = (1000, 400, 200, 8)
OTHER_BASELINES = 3


def measured(translations):
    references = [trg for _, trg in short_captions("test")]
    return measure(translations, TestSet("de", [references]), ["bleu", "chrf"])


def first_rows(whole, size):
    rows = {name: each[:size] for name, each in whole.statistics.items()}
    return Measured(rows, whole.signatures, whole.references)


def retrainings(shop):
    def of(seed):
        return shop.translations(f"seed-{seed}", lambda: shop.trained(captions(), seed))

    return {f"seed {seed}": measured(of(seed)) for seed in SEEDS}


def regressed(shop):
    """Returns each regression's scores, and its drop on the calibration set."""

    def of(name, find):
        about = shop.folder / f"{name}.json"

        def model():
            found, strength, drop = find()
            about.write_text(json.dumps({"strength": strength, "drop": drop}))
            return found

        return measured(shop.translations(name, model)), read_json(about)["drop"]

    return {name: of(name, find) for name, find in regressions(shop).items()}


def passes(before, after, size=SIZES[0], seed_spread=measures.SEED_SPREAD):
    trials = [gate.Trial("test", first_rows(after, size), first_rows(before, size))]
    rule = {"seed_spread": seed_spread, "large_drops": measures.large_drops(measures.TOLERANCES)}
    return gate.decide("", trials, measures.TOLERANCES, measures.LEVEL, **rule).passed


def main(work_dir):
    shop = Workshop(work_dir)
    before = measured(shop.translations("baseline", lambda: shop.baseline))
    worse, equal = regressed(shop), retrainings(shop)
    rows = {name: (after, "") for name, after in equal.items()}
    rows |= {name: (after, f"{-drop:+.1f} in calibration") for name, (after, drop) in worse.items()}
    for name, (after, calibrated) in rows.items():
        change = after.score("chrf") - before.score("chrf")
        verdict = "passed" if passes(before, after) else "FAILED"
        print(f"{name:<26}{verdict}  {change:+5.1f} chrF  {calibrated}")
    for name in ("chrf", "bleu"):
        scores = [each.score(name) for each in equal.values()]
        spread = f"{statistics.mean(scores):.2f} ± {statistics.stdev(scores):.2f}"
        print(f"{name}: the baseline has {before.score(name):.2f}, and the retrainings {spread}")

    for size in SIZES:
        failed = sum(not passes(before, after, size) for after in equal.values())
        stopped = sum(not passes(before, after, size) for after, _ in worse.values())
        print(
            f"{size:>5} sentences: {stopped} of {len(worse)} regressions are stopped, "
            f"and {failed} of {len(equal)} retrainings fail"
        )

    # One baseline may be a lucky or an unlucky one, so each retraining takes that part in turn.
    models = list(equal.values())
    pairs = [
        (model, models[(index + step + 1) % len(models)])
        for index, model in enumerate(models)
        for step in range(OTHER_BASELINES)
    ]
    for title, spread in {"the default seed spread": measures.SEED_SPREAD, "none": {}}.items():
        failed = sum(not passes(*pair, seed_spread=spread) for pair in pairs)
        print(f"of {len(pairs)} pairs of retrainings, {failed} fail with {title}")


if __name__ == "__main__":
    with cpu_time() as used:
        main(*sys.argv[1:])
    print(f"{used.seconds / 60:.1f} CPU-minutes")
