"""Finds the files of a dataset that is a folder or a glob."""

import glob
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mtgraph.config import file_names
from mtgraph.config.reading.document import EntryError
from mtgraph.config.sections.datasets import LANGUAGE_MARK
from mtgraph.config.settings.dataset import Folder
from mtgraph.plan import unreadable
from mtgraph.text import languages

Spellings = list[list[str]]  # the ways in which a name may spell `src`, and those for `trg`

_WILDCARD = re.compile(r"[*?]|\[.+\]")
_HIDDEN = re.compile(r"\.|__MACOSX$|(?i:thumbs\.db|desktop\.ini)$")
_EDITORS_OWN = re.compile(r"~\$.*|.*~|#.*#")  # Office's lock files, and backups
_ABOUT_THE_DATA = re.compile(r"(readme|licen[cs]e|copying|changelog)\b", re.IGNORECASE)
_JSON_RECORDS = re.compile(rb"(\xef\xbb\xbf)?\s*(\[|\{[^\n]*\}\s*\n\s*\{)")
_OTHER_LANGUAGES = "for other languages"
_UNKNOWN = "of unknown format"
_EXAMPLES = 3


@dataclass
class Listing:
    """The files that are read, by their names in the task's input folder, and the others."""

    root: Path  # the folder in which they were looked for
    fallback: str | None
    files: dict[str, Path] = field(default_factory=dict)
    formats: dict[str, str] = field(default_factory=dict)
    aligned: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def settings(self) -> Folder:
        # The files that are left out come and go, and must not make the dataset run again.
        return Folder(self.fallback, self.aligned, _OTHER_LANGUAGES in self.left_out)

    @property
    def omissions(self) -> str:
        """Count the files that are left out, by reason, and name the first few."""
        return "; ".join(
            f"{len(names):,} {reason} ({', '.join(names[:_EXAMPLES])}"
            + (", ...)" if names[_EXAMPLES:] else ")")
            for reason, names in self.left_out.items()
        )


def is_many(path: Path, spellings: Spellings) -> bool:
    """Tell a folder or a glob from a file, whose own name may well hold `[` or `?`."""
    literal = [Path(str(path).replace(LANGUAGE_MARK, code)) for code in itertools.chain(*spellings)]
    if any(os.path.isfile(one) for one in literal):  # noqa: PTH113 (never raises)
        return False
    pattern = _split(path)[1].replace(LANGUAGE_MARK, "")
    return any(map(os.path.isdir, literal)) or bool(_WILDCARD.search(pattern))


def listed(
    path: Path,
    base: Path,
    spellings: Spellings,
    stated: str | None,
    usual: str,
    takes_terms: bool = False,
) -> Listing:
    """List the files. `stated` is the entry's format, and `usual` that of a single text file."""
    root, pattern = _split(path)
    # The names keep the folders that may say what language a file is in.
    outermost = root.parent if root.name == "LC_MESSAGES" else root
    anchor = base if root.is_relative_to(base) else outermost.parent
    # `*.txt` asks for files whose names say nothing of their format, and a folder does not.
    is_specific = bool(_WILDCARD.search(pattern)) and bool(re.search(r"\.[^*/]+$", pattern))
    takes_any = usual != "tsv" or (is_specific and LANGUAGE_MARK not in pattern)
    fallback = stated or (usual if takes_any else None)
    listing = Listing(root, None if fallback == "aligned" else fallback)

    found: dict[str, Path] = {}
    for file, reason in _matches(root, pattern, spellings):
        name = file.relative_to(anchor).as_posix()
        if re.search("[\ud800-\udfff]", name):
            raise EntryError(f"the name of {str(file)!a} is not UTF-8; rename the file")
        if reason:
            listing.left_out[reason].append(name)
        else:
            found[name] = file
    found = dict(sorted(found.items()))
    is_asked_for = stated == "aligned" or (is_specific and LANGUAGE_MARK in pattern)
    if usual == "tsv":
        _take_aligned(listing, found, spellings, is_asked_for, stated)

    seen: set[Path] = set()
    ours = [codes[-1] for codes in spellings]
    for name, file in found.items():
        if f"./{name}" in listing.files:
            continue
        format_ = file_names.format_in_folder(name, listing.fallback)
        if not format_ or not (is_specific or _is_data(file, stated)):
            listing.left_out[_UNKNOWN].append(name)
        elif format_ == "tbx" and not (takes_terms or is_specific or stated == "tbx"):
            listing.left_out["with terms, for datasets.glossary"].append(name)
        elif _is_in_other_locale(name, ours):
            listing.left_out[_OTHER_LANGUAGES].append(name)
        elif name.endswith(".mo") and f"{name.removesuffix('.mo')}.po" in found:
            listing.left_out["compiled from a .po that is read"].append(name)
        elif file.resolve() in seen:
            listing.left_out["linked to a file that is read"].append(name)
        else:
            seen.add(file.resolve())
            listing.files[f"./{name}"], listing.formats[f"./{name}"] = file, format_
    if not listing.files:
        nothing = f"{path} has no file that can be read" if found else f"no file matches {path}"
        raise EntryError(nothing + (f"; left out: {listing.omissions}" if listing.left_out else ""))
    return listing


def _split(path: Path) -> tuple[Path, str]:
    """Split a path into the folder that exists, and the pattern to look for in it."""
    root = next(folder for folder in [path, *path.parents] if os.path.isdir(folder))  # noqa: PTH112
    return root, path.relative_to(root).as_posix()


def _matches(root: Path, pattern: str, spellings: Spellings) -> list[tuple[Path, str | None]]:
    """Return each file that the pattern means, with the reason to leave it out if there is one."""
    patterns = {pattern.replace(LANGUAGE_MARK, code) for codes in spellings for code in codes}
    names = {
        name
        for one in patterns
        for name in glob.glob(one, root_dir=root, recursive=True)  # noqa: PTH207 (skips `.git`)
    }
    files: dict[Path, str | None] = {}
    for name in sorted(names):
        is_hidden = "__MACOSX" in Path(name).parts
        files |= {root / name: "hidden"} if is_hidden else dict(_walk(root / name, ()))
    return sorted(files.items())


def _walk(path: Path, above: tuple[Path, ...]) -> Iterator[tuple[Path, str | None]]:
    if above and _HIDDEN.match(path.name):
        yield path, "hidden"
    elif _EDITORS_OWN.fullmatch(path.name):
        yield path, "kept by an editor"
    elif not path.is_dir():
        yield path, None if path.is_file() or not path.exists() else _UNKNOWN
    elif (real := path.resolve()) not in above:  # A link may lead back up.
        for child in path.iterdir():
            yield from _walk(child, (*above, real))


def _take_aligned(
    listing: Listing,
    found: dict[str, Path],
    spellings: Spellings,
    is_asked_for: bool,
    stated: str | None,
) -> None:
    """Pair the text files whose names differ only in their language."""
    src_codes, trg_codes = spellings
    plain = {"", ".txt", *(f".{code.lower()}" for code in src_codes + trg_codes)}

    def is_text(name: str) -> bool:
        if is_asked_for:
            return stated == "aligned" or not (stated or file_names.format_of(name))
        is_about = _ABOUT_THE_DATA.match(found[name].name)
        return file_names.suffix(name) in plain and not is_about and not stated

    texts = dict.fromkeys(filter(is_text, found))
    for name in texts:
        others = (
            pattern.replace(LANGUAGE_MARK, code)
            for pattern in file_names.marked(name, *src_codes)
            for code in trg_codes
        )
        if other := next((other for other in others if other in texts), None):
            listing.aligned[f"./{name}"] = f"./{other}"
            for side in (name, other):
                listing.files[f"./{side}"], listing.formats[f"./{side}"] = found[side], "aligned"
    for name in (name for name in texts if f"./{name}" not in listing.files):
        if is_asked_for:
            raise EntryError(f"{found[name]} is one of two aligned files, but the other is missing")
        if not listing.fallback and any(file_names.marked(name, *src_codes, *trg_codes)):
            listing.left_out["without the other of two aligned files"].append(name)
            del found[name]


def _is_data(file: Path, stated: str | None) -> bool:
    """Tell a dataset from what lies beside one, such as a README or `package.json`."""
    if file.suffix.lower() == ".json":
        with file.open("rb") as opened:
            return bool(_JSON_RECORDS.match(opened.read(1 << 20)))
    if file_names.format_of(file.name):
        return True
    is_other = unreadable.by_name(file.name, or_text=not (stated and file.suffix == ".xml"))
    return not is_other and not _ABOUT_THE_DATA.match(file.name)


def _is_in_other_locale(name: str, ours: list[str]) -> bool:
    """Such catalogues are no inputs at all, so that work on them reruns nothing."""
    if not (locale := file_names.gettext_locale(name)):
        return False
    language = re.split("[_@.-]", locale)[0]
    is_related = any(languages.relatives(side, [language]) for side in ours)
    return bool(languages.canonical(language)) and not is_related
