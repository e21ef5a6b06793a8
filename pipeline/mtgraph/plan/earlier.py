"""The data of an earlier model: what it was trained, validated and tested on.

It can be had for a run's model, for `main` and for a published model. Pinning notes under the
config's `earlier-data` where a run has left it. A published version has it beside its model.
"""

import contextlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mtgraph import versioned
from mtgraph.config import locations, model_data, presets
from mtgraph.config.reading.document import EntryError, KeyPath
from mtgraph.config.sections.evaluation import ModelData
from mtgraph.config.settings import lineage
from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.settings.earlier_data import Settings
from mtgraph.config.validated import Config
from mtgraph.plan import addresses
from mtgraph.plan.references import Corpus
from mtgraph.plan.spec import Input

_JOINED = "earlier-tests"


@dataclass(frozen=True)
class EarlierTest:
    name: str
    corpus: Corpus


@dataclass(frozen=True)
class EarlierData:
    """A task of the `earlier-data` kind."""

    key: KeyPath  # where the config names the model
    name: str
    settings: Settings
    files: dict[str, Path]
    test_names: list[str]

    @property
    def task(self) -> str:
        return f"earlier-data-{self.name}"

    @property
    def is_online(self) -> bool:
        return bool(self.settings.published or self.settings.urls)

    @property
    def corpus(self) -> Corpus:
        """The merged training corpus. Like `devtest`, it is fetched only for corrections."""
        return self._corpus("corpus")

    @property
    def devtest(self) -> Corpus:
        return self._corpus("devtest")

    @property
    def test_sets(self) -> list[EarlierTest]:
        """The model's own. Those of a remote model are unknown to the plan, and so are joined."""
        return [EarlierTest(n, self._corpus(f"test-{i}")) for i, n in enumerate(self.test_names)]

    @property
    def lineage(self) -> dict[str, Input]:
        return {name: Input(self.task, name) for name in lineage.FILES}

    def _corpus(self, name: str) -> Corpus:
        return Corpus(self.task, self.settings.src, self.settings.trg, name)


def of_start(config: Config) -> EarlierData | None:
    """Return the data of `teacher.model`, unless nothing is known of it."""
    if (written := config.sections.teacher.model) in presets.NAMES:
        return None
    return _resolve(config, ("teacher", "model"), written, "", is_replayed(config))


def is_replayed(config: Config) -> bool:
    """Tell whether corrections have no other data to be mixed with than that of `teacher.model`."""
    datasets = config.sections.datasets
    return bool(datasets.corrections and not datasets.train and not config.first_direction)


def of_baseline(config: Config, written: str) -> EarlierData | None:
    return _resolve(config, ("gate", "baseline"), written, "-baseline", needs_corpus=False)


def pair_on_disk(address: addresses.Address) -> LanguagePair | None:
    """Return the languages that a local model's folder states. Its fetching task checks others."""
    if address.place == "disk":
        with contextlib.suppress(OSError, msgspec.DecodeError):
            text = (Path(address.name) / "model.json").read_bytes()
            stated = msgspec.json.decode(text, type=model_data.Languages)
            return LanguagePair(stated.src, stated.trg) if stated.src and stated.trg else None
    return None


def _resolve(
    config: Config, key: KeyPath, written: str, suffix: str, needs_corpus: bool
) -> EarlierData | None:
    ours = LanguagePair(config.sections.experiment.src, config.sections.experiment.trg)
    try:
        address = addresses.resolve(written, config.base)
    except EntryError:  # Whoever fetches the model reports that, with better advice.
        return None

    def task(
        settings: Settings, files: dict[str, Path], names: list[str] | None = None
    ) -> EarlierData:
        settings = msgspec.structs.replace(settings, joins_tests=names is None)
        return EarlierData(
            key, f"{ours.src}-{ours.trg}{suffix}", settings, files, names or [_JOINED]
        )

    plain = Settings(ours.src, ours.trg, None, {}, None, [], False, needs_corpus)
    if address.place in ("run", "published"):
        return task(msgspec.structs.replace(plain, published=address.name), {})
    with config.document.reading(*key):
        known = (config.sections.earlier_data or {}).get(written)
        if not known and address.place == "disk":
            known = _beside_published(Path(address.name))
        if not known or not model_data.is_same_pair(
            then := LanguagePair(known.src, known.trg), ours
        ):
            return None
        places = {"lineage": known.lineage, "corpora": known.corpora}
        urls = {name: url for name, url in places.items() if url and locations.is_remote(url)}
        settings = msgspec.structs.replace(
            plain, urls=urls, languages=then, test_sets=known.test_sets
        )
        if urls:
            return task(settings, {}, None if known.lineage else known.test_sets)
        files, names = _local_files(known, config.base, needs_corpus)
        return task(settings, files, names) if files else None


def _beside_published(model: Path) -> ModelData | None:
    version = model.parent
    if model.name != "model" or not (version / locations.CHECKSUMS).is_file():
        return None
    if not (config := version / model_data.PUBLISHED_CONFIG).is_file():
        return None
    pair, names = model_data.published_sets(config.read_bytes())
    return ModelData(pair.src, pair.trg, names, str(version / "corpora"), str(version / "lineage"))


def _local_files(
    known: ModelData, base: Path, needs_corpus: bool
) -> tuple[dict[str, Path], list[str]]:
    """Return the files to read, by their names in the input folder, and the test sets' names."""

    def all_of(role: str, folder: str | None, names: list[str]) -> dict[str, Path]:
        if not folder:
            return {}
        paths = {f"{role}/{name}": locations.located(folder, base) / name for name in names}
        return paths if all(path.is_file() for path in paths.values()) else {}

    def corpora(*names: str) -> dict[str, Path]:
        sides = [f"{name}.{language}.zst" for name in names for language in (known.src, known.trg)]
        return all_of("corpora", known.corpora, sides)

    names = known.test_sets
    if files := all_of("lineage", known.lineage, list(lineage.FILES)):
        described = read_description(files[f"lineage/{lineage.DESCRIPTION}"])
        names = [each.name for each in described.test_sets if not each.is_inherited]
    else:
        files = corpora("corpus", *(f"test-{index}" for index in range(len(names))))
    if needs_corpus:
        if not (training := corpora("corpus", "devtest")):
            raise EntryError(model_data.NO_CORPUS)
        files |= training
    return files, names


def read_description(path: Path) -> lineage.Description:
    try:
        return versioned.decode(path.read_bytes(), lineage.Description, lineage.FORMAT, path)
    except msgspec.DecodeError as error:
        raise EntryError(f"{path} is damaged: {error}") from None
