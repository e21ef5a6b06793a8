"""`cache ls`, `cache verify` and `cache gc`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtgraph.cli.options import DEFAULT_WORK_DIR, AsJson, WorkDir, print_json
from mtgraph.errors import UsageError

if TYPE_CHECKING:
    from mtgraph.store.cleanup import Item
    from mtgraph.store.store import Store

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_BYTES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_BYTES |= {f"{prefix}i": 1024**power for power, prefix in enumerate("kmgt", 1)}
_NO_RUN = "no run"


def ls(work_dir: WorkDir = DEFAULT_WORK_DIR, as_json: AsJson = False) -> None:
    """Show what the store holds, by kind and by run."""
    from mtgraph.cli import tables
    from mtgraph.history import keeping
    from mtgraph.store import cleanup

    items = cleanup.items(_store(work_dir), keeping.past_runs(work_dir))
    by_kind, by_run = defaultdict(list), defaultdict(list)
    for item in sorted(items, key=lambda item: item.kind):
        by_kind[item.kind].append(item)
        for run in item.runs or [_NO_RUN]:
            by_run[run].append(item)
    kinds = [{"kind": k, "entries": len(own), "bytes": _size(own)} for k, own in by_kind.items()]
    runs = [
        {"run": run, "entries": len(own), "bytes": _size(own)}
        | {"own-bytes": _size(item for item in own if len(item.runs) < 2)}
        for run, own in sorted(by_run.items())
    ]
    if as_json:
        totals = {"bytes": _size(items), "kinds": kinds, "runs": runs}
        print_json(totals | {"entries": list(map(_to_json, items))})
        return
    for titles, rows in (
        (("kind", "entries", "size"), kinds),
        (("run", "entries", "size", "its alone"), runs),
    ):
        if rows:
            tables.print_table(titles[:1], titles[1:], map(_cells, rows))
            print()
    print(f"{counted_entries(items)} in {work_dir}")


def verify(
    remove: Annotated[bool, typer.Option("--remove", help="Remove what is damaged.")] = False,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    as_json: AsJson = False,
) -> None:
    """Read every stored file against its checksum. Exits with 1 if one is damaged."""
    from mtgraph.store import cleanup

    store, damaged = _store(work_dir), []
    for folder in (folders := store.folders()):
        if flaws := cleanup.flaws(folder):
            is_gone = remove and cleanup.discard(store, folder)
            damaged.append({"path": str(folder), "flaws": flaws, "removed": is_gone})
            if not as_json:
                print(f"{'removed' if is_gone else 'damaged'} {folder}: {'; '.join(flaws)}")
    if as_json:
        print_json({"entries": len(folders), "damaged": damaged})
    else:
        advice = ". After --remove, the next run makes them again" * bool(damaged and not remove)
        print(f"Entries checked: {len(folders)}. Damaged: {len(damaged)}{advice}")
    if damaged:
        raise typer.Exit(1)


def gc(
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Unused for this long: 12h, 30d, 8w.")
    ] = None,
    max_size: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Until this much is left: 500M, 20G.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    work_dir: WorkDir = DEFAULT_WORK_DIR,
    as_json: AsJson = False,
) -> None:
    """Remove what was used longest ago. The best models go last, and pinned ones never."""
    from mtgraph.history import keeping
    from mtgraph.store import cleanup

    if older_than is None and max_size is None:
        raise UsageError("say what may go: with --older-than, --max-size or both")
    age = _amount("--older-than", older_than, _SECONDS, "", "an age such as 12h or 30d")
    most = _amount("--max-size", max_size, _BYTES, "b", "a size such as 500M or 20G")
    collected = cleanup.collect(_store(work_dir), keeping.past_runs(work_dir), age, most, dry_run)
    if as_json:
        lists = {"removed": collected.removed, "in-use": collected.spared, "kept": collected.kept}
        listed = {name: list(map(_to_json, items)) for name, items in lists.items()}
        print_json({"dry-run": dry_run, "bytes": collected.size} | listed)
        return
    verb = "would remove" if dry_run else "removed"
    for item in collected.removed:
        used = f"{datetime.fromtimestamp(item.used):%Y-%m-%d}"
        print(f"{verb}  {_shown(item.size):>8}  last used {used}  {item.kind}/{item.folder.name}")
    for item in collected.removed:
        if item.is_model:
            print(f"{verb.capitalize()} {_described_model(item)}")
    for item in collected.kept:
        if item.is_model:
            print(f"{'Would keep' if dry_run else 'Kept'} {_described_model(item)}")
    removed = counted_entries(collected.removed)
    print(f"{verb.capitalize()} {removed}, leaving {_shown(collected.size)}")
    if collected.spared:
        print(f"Running graphs need {counted_entries(collected.spared)} that would have gone too")
    if collected.kept:
        print(
            f"{counted_entries(collected.kept)} would have gone too, but for a pinned run or a "
            "best model; see `mtgraph runs`"
        )


def _described_model(item: "Item") -> str:
    from mtgraph.store import cleanup

    tiers = {cleanup.BEST: "a best model of its experiment", cleanup.PINNED: "a pinned model"}
    origin = f" of the run {item.runs[-1]}" if item.runs else ""
    return f"{tiers.get(item.worth.tier, 'a model')}: {item.kind}{origin}"


def _store(work_dir: Path) -> "Store":
    from mtgraph.store import shared_cache
    from mtgraph.store.store import Store

    if (work_dir / shared_cache.ABOUT).exists():
        raise UsageError(f"{work_dir} is a shared cache, not a work directory")
    if not work_dir.is_dir():
        raise UsageError(f"there is no work directory {work_dir}; name one with --work-dir")
    return Store(work_dir)


def _amount(
    option: str, text: str | None, units: Mapping[str, int], suffix: str, wanted: str
) -> float | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]*)", text.lower())
    if found and (unit := units.get(found[2].removesuffix(suffix))):
        return float(found[1]) * unit
    raise UsageError(f'{option}: expected {wanted}, found "{text}"')


def _to_json(item: "Item") -> dict[str, object]:
    used = datetime.fromtimestamp(item.used, UTC).isoformat(timespec="seconds")
    about = {"kind": item.kind, "path": str(item.folder), "bytes": item.size}
    return about | {"last-used": used, "runs": item.runs, "model": item.is_model}


def _cells(row: Mapping[str, object]) -> list[str]:
    return [_shown(v) if "bytes" in k and isinstance(v, int) else str(v) for k, v in row.items()]


def _size(items: Iterable["Item"]) -> int:
    return sum(item.size for item in items)


def counted_entries(items: list["Item"]) -> str:
    return f"{len(items)} {'entry' if len(items) == 1 else 'entries'} ({_shown(_size(items))})"


def _shown(size: int) -> str:
    from rich.filesize import decimal

    return decimal(size)
