"""What is particular to the entries of `datasets.mono-src` and `datasets.mono-trg`."""

import os
from pathlib import Path

import msgspec

from mtgraph.config import presets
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


def has_teacher(config: Config) -> bool:
    """Only a student that is given its distilled pairs can do without a teacher."""
    sections, datasets = config.sections, config.sections.datasets
    is_asked_for = datasets.train or sections.teacher.model not in presets.NAMES
    return bool(is_asked_for or not (sections.student and datasets.distilled))


def trains_teacher(config: Config) -> bool:
    is_used_as_it_is = (
        config.values["teacher"].get("epochs") == 0 or config.sections.teacher.endpoint
    )
    return bool(config.sections.datasets.train) and not is_used_as_it_is


def roles_for_teachers(config: Config) -> tuple[str, ...]:
    """Return the monolingual keys whose text a teacher or a backward model learns from."""
    sections = config.sections
    if not trains_teacher(config):
        return ()
    has_rounds = sections.back_translation.rounds > 1 and sections.datasets.mono_trg
    return MONOLINGUAL_ROLES if sections.experiment.both_directions or has_rounds else ("mono-trg",)


def unused_roles(config: Config) -> dict[str, str]:
    """Return the keys of `datasets` that no model would learn from, each with the reason."""
    sections, used = config.sections, set(roles_for_teachers(config))
    if sections.student and has_teacher(config):
        used.update(MONOLINGUAL_ROLES if sections.experiment.both_directions else ["mono-src"])
    reasons = {"mono-trg": "no teacher is trained", "mono-src": "no teacher translates it"}
    if not sections.student:
        reasons["mono-src"] = "only a student, the other direction and further rounds learn from it"
        reasons["distilled"] = "only a student learns from it"
    given = config.values["datasets"]
    return {role: why for role, why in reasons.items() if given[role] and role not in used}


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
