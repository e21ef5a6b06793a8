"""From a file name to a `Config` that is valid as a whole."""

from collections.abc import Iterable
from pathlib import Path

from mtgraph.config import mozilla
from mtgraph.config.reading import document, overrides
from mtgraph.config.reading.document import Document
from mtgraph.config.validated import Config
from mtgraph.errors import UsageError
from mtgraph.plan.contradictions import contradictions, leftovers
from mtgraph.plan.sweep import experiments_of, variants_of
from mtgraph.shipped import shipped
from mtgraph.suggest import unknown


def load(name: str, assignments: Iterable[str] = ()) -> Config:
    """Load the config at a path, or the shipped one of that name."""
    path = _locate(name)
    written = document.read(path)
    for assignment in assignments:
        overrides.apply(written, assignment)
    return validate(written, path.absolute().parent.resolve())


def validate(written: Document, base: Path) -> Config:
    config = Config.of(written, base)
    errors, unused = [], []
    for variant, experiment in zip(variants_of(config), experiments_of(config), strict=True):
        describe = variant.config.document.describe
        errors += [describe(*problem) for problem in contradictions(variant.config, experiment)]
        unused.append([describe(*problem) for problem in leftovers(variant.config, experiment)])
    harmless = [problem for problem in unused[0] if all(problem in own for own in unused)]
    if mozilla.is_mozillas(written.data):  # its pipeline lets these pass, so its configs have them
        config.notes.extend(f"warning: {problem}" for problem in harmless)
    else:
        errors += harmless
    if errors:
        raise UsageError("\n".join(dict.fromkeys(errors)))
    return config


def _locate(name: str) -> Path:
    examples = {path.stem: path for path in sorted(shipped("configs").glob("*.yml"))}
    if Path(name).is_file() or (Path(name).exists() and name not in examples):
        return Path(name)
    if example := examples.get(name.removesuffix(".yml")):
        return example
    nearby = [str(path) for path in Path(name).parent.glob("*.y*ml")]
    raise UsageError(unknown("config", name, [*nearby, *examples]))
