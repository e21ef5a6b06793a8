"""The monolingual text of one language, from its datasets to one merged text."""

from dataclasses import dataclass

import msgspec

from mtgraph.config.sections.datasets import MonolingualEntry
from mtgraph.config.settings.clean_mono import SentenceRules
from mtgraph.config.settings.report import ReportedText
from mtgraph.config.validated import Config
from mtgraph.plan import datasets
from mtgraph.plan.datasets import Dataset
from mtgraph.plan.monolingual_entries import roles_for_teachers
from mtgraph.plan.references import Text


@dataclass(frozen=True)
class MonolingualSet:
    dataset: Dataset
    language: str
    rules: SentenceRules | None  # none for a trusted set
    min_fluency: float

    @property
    def raw(self) -> Text:
        return Text(f"dataset-{self.dataset.slug}", self.language)

    @property
    def cleaned(self) -> Text:
        return Text(f"clean-mono-{self.dataset.slug}", self.language)


@dataclass(frozen=True)
class Monolingual:
    """A task of the `merge-mono` kind."""

    language: str
    sets: list[MonolingualSet]
    max_sentences: int
    is_for_teachers: bool  # and not for a student alone

    @property
    def reported(self) -> ReportedText:
        return ReportedText(self.language, [each.dataset.name for each in self.sets])

    @property
    def text(self) -> Text:
        return Text(f"merge-mono-{self.language}", self.language)


def resolve(config: Config, found: list[Dataset]) -> list[Monolingual]:
    """Return the text of each language that has any."""
    experiment, texts = config.sections.experiment, []
    sides = {
        "mono-src": (experiment.src, experiment.mono_max_sentences_src),
        "mono-trg": (experiment.trg, experiment.mono_max_sentences_trg),
    }
    for role, (language, limits) in sides.items():
        fluency = getattr(experiment.monocleaner, role.replace("-", "_"))
        own, sets = [dataset for dataset in found if dataset.role == role], []
        named = datasets.by_name(fluency.dataset_thresholds, own, config.base)
        for dataset in own:
            entry = dataset.entry
            assert isinstance(entry, MonolingualEntry)
            written = msgspec.to_builtins(experiment.clean) | (entry.clean or {})
            rules = {key: written[key] for key in SentenceRules.__struct_encode_fields__}
            thresholds = [fluency.dataset_thresholds[key] for key in named[dataset.name]]
            threshold = next(iter(thresholds), fluency.default_threshold)
            sets.append(
                MonolingualSet(dataset, language, None, 0.0)
                if entry.trusted
                else MonolingualSet(
                    dataset, language, msgspec.convert(rules, SentenceRules), threshold
                )
            )
        if sets:
            texts.append(
                Monolingual(language, sets, limits.total, role in roles_for_teachers(config))
            )
    return texts
