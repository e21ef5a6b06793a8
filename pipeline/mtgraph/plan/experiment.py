"""An experiment: all that a config asks for, as one frozen value that the kinds refer to."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from mtgraph.config import directions, locations, roles
from mtgraph.config.reading.document import KeyPath
from mtgraph.config.sections.datasets import TestEntry
from mtgraph.config.sections.root import Sections
from mtgraph.config.settings import vocab
from mtgraph.config.settings.report import ReportedStudent
from mtgraph.config.validated import Config
from mtgraph.plan import back_translation, data, distillation, evaluation, student, training, tuning
from mtgraph.plan.back_translation import BackTranslation
from mtgraph.plan.data import Data, TestSet
from mtgraph.plan.evaluation import Evaluation, Trial
from mtgraph.plan.fetching import Fetch
from mtgraph.plan.monolingual_entries import has_teacher
from mtgraph.plan.references import Corpus, Model
from mtgraph.plan.rewards import Rewards
from mtgraph.plan.student import Student
from mtgraph.plan.training import Stage, Tokens, Training
from mtgraph.plan.tuning import FineTuning


@dataclass(frozen=True)
class Experiment:
    """A `{placeholder}` in a kind.yml names one of these attributes, with dashes."""

    config: Sections
    src: str
    trg: str
    data: Data
    stages: list[Stage]  # but for the student's
    back_translation: BackTranslation
    teacher: Stage | None  # none only where a student is given its distilled pairs
    tuning: FineTuning | None  # of the teacher
    student: Student | None
    exported_model: Model  # the final model, without any memory
    final_model: Model  # which is published
    evaluation: Evaluation
    publish_location: str | None
    is_variant: bool  # of a sweep
    other_direction: "Experiment | None" = None  # with `both-directions`, for the first of the two

    @property
    def directions(self) -> list["Experiment"]:
        return [self, self.other_direction] if self.other_direction else [self]

    @property
    def pair(self) -> str:
        return f"{self.src}-{self.trg}"

    @property
    def all_stages(self) -> list[Stage]:
        return [*self.stages, self.student.stage] if self.student else self.stages

    @property
    def teacher_ensemble(self) -> list[str]:
        return self.teacher.ensemble if self.teacher else []

    @property
    def distilled_texts(self) -> list[distillation.DistilledText]:
        return self.student.distillation.texts if self.student else []

    @property
    def reported_student(self) -> ReportedStudent | None:
        if not self.student:
            return None
        given = [dataset.name for dataset in self.data.given["distilled"]]
        return ReportedStudent(bool(self.distilled_texts), given)

    @property
    def joined_teachers(self) -> Model | None:
        return self.student.distillation.ensemble if self.student else None

    @property
    def student_tuning(self) -> FineTuning | None:
        return self.student.tuning if self.student else None

    @property
    def student_vocabulary(self) -> vocab.Settings | None:
        return self.student.vocabulary if self.student else None

    @property
    def rewards(self) -> list[Rewards]:
        """Those of RL, and those by which the teacher's translations are chosen."""
        of_rl = [each.rewards for each in (self.tuning, self.student_tuning) if each][:1]
        return of_rl + ([self.student.distillation.rewards] if self.student else [])

    @property
    def preferences_encoder(self) -> Fetch | None:
        return next((each.encoder for each in self.rewards if "learned" in each.weights), None)

    @property
    def trainings(self) -> dict[str, list[Training]]:
        """The trainings of each section with the keys of `teacher`, by its name."""
        return {
            name: [
                t for stage in self.stages if stage.role.section == name for t in stage.trainings
            ]
            for name in filter(None, (role.section for role in roles.ROLES))
        }

    @property
    def vocabularies(self) -> list[Corpus]:
        """The corpus that the vocabulary is learned from, if any model needs one."""
        stages = (stage for direction in self.directions for stage in direction.stages)
        return [self.data.undirected] if any(stage.needs_vocabulary for stage in stages) else []

    @property
    def tokens(self) -> list[Tokens]:
        return list({t.tokens.name: t.tokens for s in self.stages for t in s.trainings}.values())

    @property
    def fetches(self) -> list[Fetch]:
        """One for each key of the config that names a model. Two may be the same task."""
        named = [stage.start for stage in self.all_stages] + [s.model for s in self.data.scorers]
        named += [model for each in self.rewards for model in (each.comet, each.encoder)]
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
        slug = f"validation{self.data.label_suffix}"
        validation = TestSet(0, "validation", slug, self.data.devtest, TestEntry(name=""), {})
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
        if (asked := self.config.export.formats) is not None:
            return sorted(set(asked))
        # A student's start may have either decoder, which is known only once it is fetched.
        is_unknown = self.student and self.student.stage.start
        formats = self.exported_model.family.formats
        if self.final_stage.written.get("decoder") == "ssru" or is_unknown:
            formats = ["marian"]
        return ["bergamot", *formats] if self.student else formats

    @property
    def final_stage(self) -> Stage:
        """The section that gives the final model its shape."""
        stage = self.student.stage if self.student else self.teacher
        assert stage
        return stage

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
        for each in self.rewards:
            paths += [((each.key[0], "function"), path) for path in each.function_files.values()]
        paths += [(("evaluation", "function"), p) for p in self.evaluation.function_files.values()]
        return paths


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
    first = _in_one_direction(config, sections, found, is_variant=sweep_seed is not None)
    if not sections.experiment.both_directions:
        return first
    other = directions.reversed_(config)
    seeded = structs.replace(other.sections.experiment, seed=sections.experiment.seed)
    sections = structs.replace(other.sections, experiment=seeded)
    second = _in_one_direction(other, sections, found.reversed(), first.is_variant)
    return replace(first, other_direction=second)


def _in_one_direction(
    config: Config, sections: Sections, found: Data, is_variant: bool
) -> Experiment:
    back = back_translation.resolve(config, found)
    apart = [roles.BACKWARD, roles.STUDENT] + ([] if has_teacher(config) else [roles.TEACHER])
    stages = back.stages + [
        training.resolve(config, found, role, back.corpus if role == roles.TEACHER else None)
        for role in roles.ROLES
        if role.section and role not in apart and getattr(sections, role.section)
    ]
    teacher = next((stage for stage in stages if stage.role == roles.TEACHER), None)
    final_model = teacher.result if teacher else None
    models = [model for stage in stages for model in stage.models]
    if tuned := tuning.of_teacher(config, found, final_model):
        models.append(final_model := tuned.model)
    own_student = None
    if sections.student:
        distilled = distillation.resolve(config, found, teacher, tuned.model if tuned else None)
        own_student = student.resolve(config, found, distilled)
        models += own_student.models
        final_model = own_student.quantized
    assert final_model
    exported_model = final_model
    if sections.memory:
        task = f"{roles.WITH_MEMORY.kind}-{found.merged.pair}"
        models.append(final_model := Model(roles.WITH_MEMORY, task, "native"))
    return Experiment(
        config=sections,
        src=sections.experiment.src,
        trg=sections.experiment.trg,
        data=found,
        stages=stages,
        back_translation=back,
        teacher=teacher,
        tuning=tuned,
        student=own_student,
        exported_model=exported_model,
        final_model=final_model,
        evaluation=evaluation.resolve(config, found, models),
        publish_location=locations.absolute(sections.publish.location, config.base)
        if sections.publish
        else None,
        is_variant=is_variant,
    )
