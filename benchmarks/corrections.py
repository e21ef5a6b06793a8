"""Teaches 200 corrections to the quick start's model. Usage: WORK_DIR SET [OPTION...]

WORK_DIR holds a run of the quick start, or gets one. The options go to `mtgraph run`. Each SET has
200 pairs that the model translates otherwise:

tuning      strings of django CMS. The defaults were chosen on these, by the validation set's chrF
strings     strings of Oscar, a shop, which the model has not seen either
terms       training pairs in which a term is replaced, against what all other pairs say
"""

import random
import sys
from pathlib import Path

from harness import cpu_time, read_json, run, write_pairs

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Corpus
from mtgraph.history import runs
from mtgraph.inference.decoders import native
from mtgraph.inference.decoders.base import Options
from mtgraph.store.store import Entry

PAIR = LanguagePair("en", "de")
EXPERIMENT = {"src": "en", "trg": "de"}
COUNT = 200
PACKAGES = {"tuning": "pypi_django-cms==5.1.3", "strings": "pypi_django-oscar==4.2.1"}
TERMS = {
    "Benutzer": "Anwender",
    "Passwort": "Kennwort",
    "Bestellung": "Buchung",
    "löschen": "entfernen",
    "Zeichenkette": "Textstelle",
    "Einstellungen": "Optionen",
    "ungültig": "unzulässig",
    "Datenträger": "Speicher",
}


def first_run(work_dir):
    def found():
        return [each for each in runs.listed(work_dir) if each.experiment == "quickstart"]

    if not found():
        run("quickstart", work_dir, "--set=memory=null")  # which would reproduce any correction
    return found()[0]


def candidates(name, first, work_dir):
    if name in PACKAGES:
        config = {"experiment": EXPERIMENT, "datasets": {"train": [PACKAGES[name]]}}
        [cleaned] = run(config, work_dir, "--target=clean")["clean"]
        return list(Corpus.at(cleaned, PAIR))
    training = Corpus.at(Entry.whole(first.tasks["merge-en-de"].folder).output, PAIR)
    return [
        (src, trg.replace(old, new))
        for src, trg in training
        for old, new in TERMS.items()
        if old in trg.split()
    ]


def corrections(name, first, work_dir):
    pairs = sorted(dict(candidates(name, first, work_dir)).items())
    pairs = random.Random(0).sample(pairs, min(len(pairs), 2 * COUNT))
    translator = native.create(
        first.directions[0].model_folder(), Options(4, threads=1, scratch=work_dir)
    )
    translations = translator.translate([src for src, _ in pairs])
    wrong = [pair for pair, found in zip(pairs, translations, strict=True) if found != pair[1]]
    assert len(wrong) >= COUNT
    return wrong[:COUNT]


def main(work_dir, name, *options):
    work_dir = Path(work_dir).absolute()
    first = first_run(work_dir)
    write_pairs(work_dir / name, corrections(name, first, work_dir))
    config = {
        "experiment": EXPERIMENT,
        "datasets": {"corrections": [f"file_{name}.[LANG]"]},
        "teacher": {"model": f"run:{first.name}"},
        "resources": {"cores": 1},
    }
    with cpu_time() as used:
        outputs = run(config, work_dir, *options)
    print(f"the whole run took {used.seconds:.0f} CPU-seconds")
    [trained] = outputs["train-teacher"]
    print(f"it trained on {read_json(trained / 'stats.json')['pairs']} pairs")
    for folder in outputs["check-corrections"]:
        found = read_json(folder / "corrections.json")
        print(f"{found['model']:<21}reproduces {found['reproduced']} of {found['corrections']}")
    for folder in outputs["evaluate"]:
        found = read_json(folder / "metrics.json")
        scores = f"chrF {found['chrf']['score']:.2f}, BLEU {found['bleu']['score']:.2f}"
        print(f"{found['model']:<21}{scores} on {found['sentences']} old test strings")


if __name__ == "__main__":
    main(*sys.argv[1:])
