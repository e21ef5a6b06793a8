"""The commented config that `mtgraph init` writes."""

import glob
import json
import os
from pathlib import Path
from string import Template

from mtgraph.config import file_names
from mtgraph.config.sections.datasets import LANGUAGE_MARK
from mtgraph.errors import UsageError
from mtgraph.text import languages

_TEMPLATE = Path(__file__).with_name("starter.yml")
_WITHOUT_FILES = "pypi_Django==6.1.4  # its interface strings: enough to try mtgraph, no more"


def languages_of(src: str, trg: str) -> tuple[str, str]:
    for option, tag in (("--src", src), ("--trg", trg)):
        if not languages.canonical(tag):
            raise UsageError(f'{option}: "{tag}" is not a language code such as de or pt-BR')
    if languages.canonical(src) == languages.canonical(trg):
        raise UsageError("--src and --trg are the same language")
    return str(languages.canonical(src)), str(languages.canonical(trg))


def write(
    path: Path,
    src: str,
    trg: str,
    files: list[Path],
    corpora: list[tuple[str, int]],
    texts: list[Path],
    public_texts: list[str],
) -> None:
    """`corpora` are further datasets, with their numbers of pairs.

    `texts` are the user's monolingual files. Public ones are large, and so are only suggested.
    """
    names = dict.fromkeys(_dataset_name(file, src, trg, path.parent) for file in files)
    entries = [json.dumps(name, ensure_ascii=False) for name in names]
    entries += [f"{json.dumps(name)}  # {pairs:,} pairs" for name, pairs in corpora]
    train = "\n".join(f"    - {entry}" for entry in entries or [_WITHOUT_FILES])
    if missing := [f for f in texts if not (f.exists() or any(glob.iglob(str(f), recursive=True)))]:  # noqa: PTH207
        raise UsageError(f"--mono: no file {missing[0]}")
    own = [json.dumps(f"file_{os.path.relpath(f, path.parent)}", ensure_ascii=False) for f in texts]
    suggested = public_texts or ([] if own else [f"file_text.{trg}"])
    mono = ["  mono-trg:" if own else "  # mono-trg:", *(f"    - {name}" for name in own)]
    mono += [f"    # - {name}" if own else f"  #   - {name}" for name in suggested]
    template = Template(_TEMPLATE.read_text("utf-8"))
    text = template.substitute(src=src, trg=trg, train=train, mono="\n".join(mono))
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise UsageError(f"{path} exists already; name another with --output") from None


def _dataset_name(file: Path, src: str, trg: str, base: Path) -> str:
    """Two aligned files have one name, with the mark where theirs differ."""
    if file.is_dir():
        return f"file_{os.path.relpath(file, base)}/"
    is_glob = any(glob.iglob(str(file), recursive=True))  # noqa: PTH207 (it may be absolute)
    if not file.is_file() and (is_glob or LANGUAGE_MARK in str(file)):
        return f"file_{os.path.relpath(file, base)}"
    if not file.is_file():
        raise UsageError(f"no file {file}")
    patterns = list(file_names.marked(str(file), src, trg))
    for pattern in patterns:
        if all(Path(pattern.replace(LANGUAGE_MARK, code)).is_file() for code in (src, trg)):
            return f"file_{os.path.relpath(pattern, base)}"
    if file.suffix in (f".{src}", f".{trg}"):
        raise UsageError(
            f"{file} looks like one of two aligned files, but the other is not there; "
            "give text in the target language alone with --mono"
        )
    return f"file_{os.path.relpath(file, base)}"
