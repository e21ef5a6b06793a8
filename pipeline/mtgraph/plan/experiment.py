"""An experiment: all that a config asks for, as one frozen value that the kinds refer to."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from mtgraph.config import locations, roles
from mtgraph.config.reading.document import KeyPath
from mtgraph.config.sections.datasets import TestEntry
from mtgraph.config.sections.root import Sections
from mtgraph.config.validated import Config
from mtgraph.plan import data, evaluation, training, tuning
from mtgraph.plan.data import Data, TestSet
from mtgraph.plan.evaluation import Evaluation, Trial
from mtgraph.plan.fetching import Fetch
from mtgraph.plan.references import Corpus, Model
from mtgraph.plan.training import Stage, Tokens, Training
from mtgraph.plan.tuning import FineTuning


@dataclass(frozen=True)
class Experiment:
    """A `{placeholder}` in a kind.yml names one of these attributes, with dashes."""

    config: Sections
    src: str
    trg: str
    data: Data
    stages: list[Stage]
    teacher: Stage
    tuning: FineTuning | None
    final_model: Model  # which is exported and published
    evaluation: Evaluation
    publish_location: str | None
    is_variant: bool  # of a sweep

    @property
    def pair(self) -> str:
        return f"{self.src}-{self.trg}"

    @property
    def trainings(self) -> dict[str, list[Training]]:
        """The trainings of each role, by its name."""
        asked = {stage.role.name: stage.trainings for stage in self.stages}
        return {role.name: asked.get(role.name, []) for role in roles.ROLES}

    @property
    def vocabularies(self) -> list[Corpus]:
        """The corpora that a vocabulary is learned from, each in its direction."""
        return list(dict.fromkeys(stage.corpus for stage in self.stages if stage.needs_vocabulary))

    @property
    def tokens(self) -> list[Tokens]:
        return list({t.tokens.name: t.tokens for s in self.stages for t in s.trainings}.values())

    @property
    def fetches(self) -> list[Fetch]:
        """One for each key of the config that names a model. Two may be the same task."""
        named = [stage.start for stage in self.stages] + [s.model for s in self.data.scorers]
        named += [self.tuning.comet, self.tuning.encoder] if self.tuning else []
        return list(filter(None, [*named, self.evaluation.comet, self.evaluation.baseline]))

    @property
    def fetch_tasks(self) -> list[Fetch]:
        return list({fetch.task: fetch for fetch in self.fetches}.values())

    @property
    def candidates(self) -> list[Model]:
        """The models among which the best is chosen."""
        return [m for m in self.evaluation.models if m.name in self.evaluation.candidates]

    @property
    def validation_trial(self) -> Trial | None:
        """The final model on the validation set, by which a sweep's variants are ranked."""
        if not self.is_variant:
            return None
        validation = TestSet(
            0, "validation", "validation", self.data.devtest, TestEntry(name=""), {}
        )
        similar = next(t for t in self.evaluation.trials if t.model == self.candidates[-1])
        return replace(similar, model=self.final_model, test=validation)

    @property
    def ranking_metric(self) -> str:
        return "bleu" if self.config.experiment.best_model.startswith("bleu") else "chrf"

    @property
    def decodings(self) -> list[Trial]:
        """All that the `decode` kind translates."""
        return [*self.evaluation.decodings, *filter(None, [self.validation_trial])]

    @property
    def export_formats(self) -> list[str]:
        asked = self.config.export.formats
        return sorted(set(self.final_model.family.formats if asked is None else asked))

    @property
    def published_corpora(self) -> list[Corpus]:
        is_asked = self.config.publish and self.config.publish.corpora
        return [self.data.merged, *self.data.reserved] if is_asked else []

    @property
    def local_paths(self) -> list[tuple[KeyPath, Path]]:
        """The user's files and folders that tasks read, and where the config names each."""
        paths: list[tuple[KeyPath, Path]] = [
            (("datasets", dataset.role, dataset.index), path)
            for dataset in self.data.datasets
            for path in [*dataset.files.values(), *dataset.references]
        ]
        paths += [(fetch.key, path) for fetch in self.fetches for path in fetch.files.values()]
        paths += [(e.key, path) for e in self.evaluation.earlier_data for path in e.files.values()]
        code = self.tuning.function_files.values() if self.tuning else ()
        return paths + [(("rl", "function"), path) for path in code]


@functools.lru_cache(maxsize=4)
def experiment_of(config: Config, sweep_seed: int | None = None) -> Experiment:
    """Find the config's files and models, and work out which tasks it takes.

    A variant of a sweep is given the sweep's own seed, with which its data is prepared.
    """
    sections = config.sections
    if sweep_seed is not None:
        seeded = structs.replace(sections.experiment, seed=sweep_seed)
        sections = structs.replace(sections, experiment=seeded)
    found = data.resolve(replace(config, sections=sections))
    stages = [stage for role in roles.ROLES if (stage := training.resolve(config, found, role))]
    for stage in (stage for stage in stages if not stage.models):
        if found.training_sets:
            problem = "only a pretrained model can be used as it is"
            raise config.document.error((stage.role.section, "epochs"), problem)
        problem = "there is no training data, so nothing can be trained"
        raise config.document.error(("datasets", "train"), problem)

    [teacher] = (stage for stage in stages if stage.role == roles.TEACHER)
    tuned = tuning.resolve(config, found, teacher.result)
    models = [model for stage in stages for model in stage.models] + (
        [tuned.model] if tuned else []
    )
    return Experiment(
        config=sections,
        src=sections.experiment.src,
        trg=sections.experiment.trg,
        data=found,
        stages=stages,
        teacher=teacher,
        tuning=tuned,
        final_model=tuned.model if tuned else teacher.result,
        evaluation=evaluation.resolve(config, found, models),
        publish_location=locations.absolute(sections.publish.location, config.base)
        if sections.publish
        else None,
        is_variant=sweep_seed is not None,
    )
