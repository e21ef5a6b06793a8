"""The models that an experiment fetches: to translate, to score pairs, or to measure quality."""

from dataclasses import dataclass
from pathlib import Path

from mtgraph import digest
from mtgraph.config import registry
from mtgraph.config.reading.document import EntryError, KeyPath
from mtgraph.config.sections.teacher import Teacher
from mtgraph.config.settings.fetch_model import CHAT_FILE, Chat, Settings
from mtgraph.config.validated import Config
from mtgraph.plan import addresses
from mtgraph.plan.addresses import Address
from mtgraph.plan.references import slug_of
from mtgraph.plan.spec import Input

_PROMPTING_KEYS = ("prefix", "src-token", "trg-token")


@dataclass(frozen=True)
class Fetch:
    """A task of the `fetch-model` kind."""

    key: KeyPath  # where the config names the model
    address: Address
    kind: str  # under which the task is shown
    name: str
    source: str  # the module that takes such a model
    settings: Settings
    files: dict[str, Path]
    image: str | None = None

    @property
    def task(self) -> str:
        return f"{self.kind}-{self.name}"

    @property
    def pair(self) -> str | None:
        """The direction, which only a translation model has."""
        return f"{self.settings.src}-{self.settings.trg}" if self.kind == "pretrained" else None

    @property
    def folder(self) -> Input:
        return Input(self.task, self.settings.folder)

    @property
    def is_online(self) -> bool:
        """Even a local COMET model names its tokenizer on the Hub."""
        if self.address.place == "api":  # Its task only writes down what the model is asked.
            return False
        return not self.files or self.source == registry.COMET_SOURCE


def translation_model(
    config: Config, key: KeyPath, section: Teacher, pair: tuple[str, str], suffix: str
) -> Fetch:
    """`section` holds the address, and the keys that say how to read the model."""
    with config.document.reading(*key):
        address = addresses.resolve(section.model, config.base, section.revision, section.sha256)
        chat = _chat(address, section, str(key[0]))
        urls, prompting = (
            section.vocabulary or [],
            (section.prefix, section.src_token, section.trg_token),
        )
        if urls and (address.place, address.family) != ("url", "native"):
            raise EntryError("vocabulary has no meaning but for a Marian model at a URL")
        if len(urls) > 2 or not all(map(addresses.URL.fullmatch, urls)):
            raise EntryError("vocabulary is one URL, or the source's and the target's")
        for name, value in zip(_PROMPTING_KEYS, prompting, strict=True):
            if value is not None and address.family == "native" and not address.moves_on:
                raise EntryError(f"{key[0]}.{name} has no meaning for a Marian or mtgraph model")
            if value is not None and chat:
                raise EntryError(f"{key[0]}.{name} has no meaning here; use endpoint.prompt")
        files = addresses.files_of(address, *pair)
    pins = address.remote, address.revision, address.sha256
    settings, family = (
        Settings("model", *pins, *pair, *prompting, urls, chat=chat),
        registry.FAMILIES[address.family],
    )
    name = "-".join(pair) + suffix
    return Fetch(key, address, "pretrained", name, family.source, settings, files, family.image)


def _chat(address: Address, section: Teacher, name: str) -> Chat | None:
    if address.place == "disk" and (Path(address.name) / CHAT_FILE).is_file():
        raise EntryError(
            "this model has no weights, since a server runs it; "
            f"write its address as api:NAME, and give {name}.endpoint"
        )
    if address.place != "api":
        return None
    if not section.endpoint:
        raise EntryError(f"{address.name} needs {name}.endpoint, the address of its server")
    return section.endpoint.chat(address.name.removeprefix(addresses.API))


def metric_model(config: Config, key: KeyPath, written: str, source: str) -> Fetch:
    with config.document.reading(*key):
        address = _of_other_model(written, config.base, source)
    unique = digest.of_value([written, source in registry.PICKLE_SOURCES])[:6]
    name = f"{slug_of(Path(written.partition('@')[0]).name)[:40]}-{unique}"
    settings = Settings("judge", address.remote, address.revision, address.sha256)
    return Fetch(key, address, "metric-model", name, source, settings, _files(address))


def scorer_model(config: Config) -> Fetch | None:
    """Return nothing for a scorer that is trained here."""
    experiment, key = config.sections.experiment, ("experiment", "bicleaner", "model")
    scoring, scorer = experiment.bicleaner, registry.SCORERS[experiment.bicleaner.scorer]
    pins = {"revision": scoring.revision, "sha256": scoring.sha256}
    with config.document.reading(*key):
        if not (written := scoring.model or scorer.default_model):
            if stray := next(filter(pins.get, pins), None):
                raise EntryError(f"{stray} has no meaning for a scorer that is trained here")
            return None
        if not scorer.source:
            problem = f"the {scoring.scorer} scorer learns from the corpus, and takes no model"
            raise EntryError(problem)
        if scoring.train_on and not scoring.min_fluency:
            raise EntryError("a ready-made model is not trained, so train-on has no meaning")
        address = _of_other_model(written, config.base, scorer.source, *pins.values())
    pair = experiment.src, experiment.trg
    settings = Settings("scorer", address.remote, address.revision, address.sha256, *pair)
    kind, name = "bicleaner-model", scoring.scorer
    return Fetch(key, address, kind, name, scorer.source, settings, _files(address))


def _of_other_model(written: str, base: Path, source: str, *pins: str | None) -> Address:
    address = addresses.resolve(written, base, *pins, needs_prefix=False)
    if address.place in ("run", "published", "api"):
        raise EntryError(f"{written} is a translation model, which cannot serve here")
    if address.place == "url" and source in registry.PICKLE_SOURCES and not address.sha256:
        raise EntryError(
            "such a model holds a pickle, which can run any code, so it must be pinned: end its "
            "URL in #sha256= and the checksum that `curl -L URL | sha256sum` prints"
        )
    return address


def _files(address: Address) -> dict[str, Path]:
    if address.remote:
        return {}
    path = Path(address.name)
    return {"start" if path.is_dir() else "start/archive": path}
