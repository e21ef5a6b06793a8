"""What is particular to the entries of `datasets.mono-src` and `datasets.mono-trg`."""

import os
from pathlib import Path

import msgspec

from mtgraph.config.file_names import marked
from mtgraph.config.locations import located
from mtgraph.config.reading.document import EntryError
from mtgraph.config.sections.datasets import LANGUAGE_MARK
from mtgraph.config.settings import dataset_mono
from mtgraph.config.settings.dataset import Settings
from mtgraph.config.validated import Config
from mtgraph.plan.folders import Listing, Spellings

MONOLINGUAL_ROLES = ("mono-src", "mono-trg")
_SURPLUS = 2  # A set may bring so many times the total, since cleaning and merging drop some.


def unused_roles(config: Config) -> dict[str, str]:
    """Return the monolingual keys whose text no model would learn from, each with the reason."""
    sections, reasons = config.sections, {}
    has_rounds = sections.back_translation.rounds > 1 and sections.datasets.mono_trg
    if not sections.datasets.train or config.values["teacher"].get("epochs") == 0:
        reasons = dict.fromkeys(MONOLINGUAL_ROLES, "no teacher is trained")
    elif not (sections.experiment.both_directions or has_rounds):
        reasons["mono-src"] = "only the other direction and further rounds learn from it"
    return {role: why for role, why in reasons.items() if config.values["datasets"][role]}


def own_side(address: str, provider: str, codes: list[str], base: Path) -> str:
    """Of two aligned files, name the one that a monolingual set reads."""
    forms = [address.replace(LANGUAGE_MARK, code) for code in codes]
    found = (form for form in forms if provider == "file" and os.path.exists(located(form, base)))  # noqa: PTH110 (never raises)
    return next(found, forms[0])


def leave_out_other_side(listing: Listing, spellings: Spellings, role: str) -> None:
    """Leave out the text files of the pair's other language: `book.en` or `en/book.txt`."""
    ours, others = spellings if role == "mono-src" else reversed(spellings)
    for name, file in list(listing.files.items()):
        path = file.relative_to(listing.root).as_posix()
        names_only_other = any(marked(path, *others)) and not any(marked(path, *ours))
        has_other_suffix = any(f".{code}" in file.suffixes for code in others) and not any(
            f".{code}" in file.suffixes for code in ours
        )
        if listing.formats[name] == "monolingual" and (names_only_other or has_other_suffix):
            del listing.files[name], listing.formats[name]
            listing.left_out[f"named as {others[-1]}"].append(name.removeprefix("./"))
    if not listing.files:
        raise EntryError(f"no text in {ours[-1]}; left out: {listing.omissions}")


def settings_of(
    settings: Settings, role: str, provider: str, config: Config
) -> dataset_mono.Settings:
    experiment, is_source = config.sections.experiment, role == "mono-src"
    limits = experiment.mono_max_sentences_src if is_source else experiment.mono_max_sentences_trg
    scores = experiment.hplt_min_doc_score
    least_score = scores.mono_src if is_source else scores.mono_trg
    return dataset_mono.Settings(
        **msgspec.structs.asdict(settings),
        language=experiment.src if is_source else experiment.trg,
        max_sentences=min(limits.per_dataset, _SURPLUS * limits.total),
        min_document_score=least_score if provider == "hplt" else None,
    )
