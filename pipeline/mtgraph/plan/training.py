"""How the models of a role come about: fetched, trained by the `train` step, or both."""

import re
from dataclasses import dataclass

from mtgraph.config import presets, registry, roles
from mtgraph.config.roles import Role
from mtgraph.config.sections.teacher import Teacher
from mtgraph.config.settings import tokenize, train
from mtgraph.config.validated import Config
from mtgraph.plan import addresses, fetching
from mtgraph.plan.data import Data
from mtgraph.plan.fetching import Fetch
from mtgraph.plan.references import Corpus, Model
from mtgraph.plan.spec import Input
from mtgraph.suggest import unknown

_SPLIT_VOCABULARIES = ["vocab.src.spm", "vocab.trg.spm"]


@dataclass(frozen=True)
class Tokens:
    """A task of the `tokenize` kind."""

    name: str
    settings: tokenize.Settings
    family: registry.Family
    corpus: Corpus
    devtest: Corpus
    start: dict[str, Input]  # a pretrained model, or only a vocabulary

    @property
    def folder(self) -> Input:
        return Input(f"tokenize-{self.name}", "tokens")


@dataclass(frozen=True)
class Training:
    """A task that runs the `train` step."""

    name: str
    model: Model
    settings: train.Settings
    tokens: Tokens
    modules: dict[str, str]
    toolchains: list[str]


@dataclass(frozen=True)
class Stage:
    """All that one section with the keys of `teacher` asks for."""

    role: Role
    section: Teacher
    pair: str
    corpus: Corpus  # in this role's direction
    start: Fetch | None
    pretrained: Model | None  # that start, as a model to evaluate
    trainings: list[Training]

    @property
    def needs_vocabulary(self) -> bool:
        return bool(self.trainings) and not self.start

    @property
    def models(self) -> list[Model]:
        trained = [training.model for training in self.trainings]
        return [self.pretrained, *trained] if self.pretrained else trained

    @property
    def ensemble(self) -> list[str]:
        names = [training.model.name for training in self.trainings]
        return names if len(names) > 1 else []

    @property
    def result(self) -> Model:
        """The model that goes on from here."""
        last = self.models[-1]
        if self.ensemble:
            return Model(self.role, f"{roles.CHOOSING_KIND}-{self.pair}", last.family_name)
        return last


def resolve(config: Config, data: Data, role: Role) -> Stage | None:
    """Return nothing if the role is not trained, or the config lacks its section."""
    if not role.section or not (section := getattr(config.sections, role.section)):
        return None
    experiment, written = config.sections.experiment, config.values[role.section]
    corpus, devtest = data.merged, data.devtest
    if role.is_reversed:
        corpus, devtest = corpus.reversed(), devtest.reversed()
    languages, is_teacher = (corpus.src, corpus.trg), role == roles.TEACHER
    pair, own_suffix = "-".join(languages), "" if is_teacher else f"-{role.slug}"

    start, pretrained = _start(config, role.section, section, languages, own_suffix), None
    family, by_marian = start.address.family if start else "native", section.engine == "marian"
    modules = {"engine": registry.ENGINES[section.engine]}
    if start:
        start_role = roles.PRETRAINED._replace(is_reversed=role.is_reversed)
        pretrained, files = (
            Model(start_role, start.task, family, own_suffix),
            {"start": start.folder},
        )
        if not by_marian:
            modules["network"] = registry.FAMILIES[family].network
    else:
        names = _SPLIT_VOCABULARIES if experiment.spm_vocab_split else ["vocab.spm"]
        files = {f"start/{name}": Input(f"vocab-{pair}", name) for name in names}

    recipes, criterion = presets.recipes(written), registry.CRITERIA[experiment.best_model]
    weights = [each.entry.weight for each in data.training_sets]
    augment = {name: share for name, share in section.augment.items() if share}
    marian_args = config.sections.marian_args.training_teacher if is_teacher else {}

    def training(number: int) -> Training:
        # The first model is the same task however many follow it.
        suffix, seed = f"-{number + 1}" if number else "", experiment.seed + number
        tokenizing = tokenize.Settings(
            *languages,
            seed=seed if augment else None,
            weights=None if set(weights) <= {1} else weights,
            augment=augment,
            max_tokens=recipes[0].max_tokens,
        )
        name = pair + own_suffix + (suffix if augment else "")
        return Training(
            name=pair + suffix,
            model=Model(role, f"{role.kind}-{pair}{suffix}", family, suffix),
            settings=train.Settings(*languages, seed, recipes, criterion, marian_args),
            tokens=Tokens(name, tokenizing, registry.FAMILIES[family], corpus, devtest, files),
            modules=modules,
            toolchains=[section.marian_toolchain] if by_marian else [],
        )

    count = experiment.teacher_ensemble if is_teacher else 1
    trainings = list(map(training, range(count))) if weights and recipes[0].epochs else []
    return Stage(role, section, pair, corpus, start, pretrained, trainings)


def _start(
    config: Config, name: str, section: Teacher, languages: tuple[str, str], suffix: str
) -> Fetch | None:
    key, written = (name, "model"), section.model
    if written in presets.NAMES:
        for stray in ("revision", "sha256", "prefix", "src-token", "trg-token", "vocabulary"):
            if stray in config.values[name]:
                problem = f"{name}.{stray} has no meaning for a model that is trained from scratch"
                raise config.document.error(key, problem)
        return None
    is_word = re.fullmatch(r"\w{1,99}", written) and written != addresses.MAIN
    if is_word and not (config.base / written).exists():
        raise config.document.error(key, unknown("model", written, presets.NAMES))
    return fetching.translation_model(config, key, section, languages, suffix)
