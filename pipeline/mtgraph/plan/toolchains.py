"""The tasks that build outside tools. They are the same for every experiment."""

from dataclasses import dataclass
from pathlib import Path

from mtgraph.config import toolchains
from mtgraph.config.settings.toolchain import Settings


@dataclass(frozen=True)
class Build:
    name: str
    toolchain: toolchains.Toolchain
    recipe: dict[str, Path]
    settings: Settings


def builds(platform: str) -> list[Build]:
    """Return every known toolchain, each after those that it needs."""

    def build(name: str) -> Build:
        toolchain, recipe = toolchains.known()[name], toolchains.file_of(name, "recipe.sh")
        pins = toolchains.requirements(name)
        settings = Settings(name, platform, pins, toolchain.resolve, toolchain.environment)
        return Build(name, toolchain, {recipe.name: recipe} if recipe else {}, settings)

    return list(map(build, toolchains.with_needs(toolchains.known())))
