"""References to what tasks leave. Each knows the task and the files that it is."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Self

from mtgraph.config import registry
from mtgraph.config.roles import Role
from mtgraph.config.sections.endpoint import Endpoint
from mtgraph.config.settings import translate
from mtgraph.plan.spec import Input


@dataclass(frozen=True)
class Text:
    """Sentences in one language."""

    task: str
    language: str

    @property
    def file(self) -> Input:
        return Input(self.task, "text.zst")


@dataclass(frozen=True)
class Corpus:
    """Two texts, line for line. Their files are named by language, so they have no direction."""

    task: str
    src: str
    trg: str
    name: str = "corpus"

    @property
    def pair(self) -> str:
        return f"{self.src}-{self.trg}"

    @property
    def source(self) -> Input:
        return Input(self.task, f"{self.name}.{self.src}.zst")

    @property
    def target(self) -> Input:
        return Input(self.task, f"{self.name}.{self.trg}.zst")

    def reversed(self) -> Self:
        return replace(self, src=self.trg, trg=self.src)

    def files(self, name: str) -> dict[str, Input]:
        """Return both texts, under the names by which a step finds a corpus called `name`."""
        return {f"{name}.{self.src}.zst": self.source, f"{name}.{self.trg}.zst": self.target}


@dataclass(frozen=True)
class Model:
    """A translation model. `suffix` tells it from others of the same kind."""

    role: Role
    task: str
    family_name: str
    suffix: str = ""
    endpoint: Endpoint | None = None  # the server that runs it, if it is of that family
    has_self_attention: bool = False  # whether that is known before the model exists

    @property
    def name(self) -> str:
        """The name in `metrics.json` and in the report."""
        return self.role.kind + self.suffix

    @property
    def slug(self) -> str:
        return self.role.slug + self.suffix

    @property
    def family(self) -> registry.Family:
        return registry.FAMILIES[self.family_name]

    @property
    def decoder(self) -> str:
        """The module that translates with it. The family's own also covers SSRU, with torch."""
        return registry.SELF_ATTENTION_DECODER if self.has_self_attention else self.family.decoder

    @property
    def folder(self) -> Input:
        return Input(self.task, "model")

    @property
    def stats(self) -> Input:
        return Input(self.task, "stats.json")

    def modules_for(self, settings: translate.Settings) -> dict[str, str]:
        """Return the modules with which it translates a large text. A GPU's decoder is torch."""
        if self.endpoint:
            return {"decoder": self.decoder}
        torch = {"network": self.family.network, "torch-decoder": registry.TORCH_DECODER}
        return torch if settings.sampling else torch | {"decoder": self.decoder}

    def passed_on_by(self, task: str) -> Self:
        return replace(self, task=task)


def slug_of(name: str) -> str:
    """Reduce a name to ASCII letters, digits and dashes: safe in a label, a route and a path."""
    ascii_name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9]+", "-", ascii_name).strip("-")
