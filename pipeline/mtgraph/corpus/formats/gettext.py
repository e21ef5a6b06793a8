"""gettext catalogues, `.po` or compiled `.mo`."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mtgraph.corpus import compression, places
from mtgraph.corpus.formats import direction, mo, po
from mtgraph.corpus.formats.base import Source
from mtgraph.corpus.formats.catalogue import Catalogue, Entry, PluralRule
from mtgraph.corpus.segments import Pair
from mtgraph.text import languages

Message = tuple[str, str]  # context, and the original text

_WORD = re.compile(r"[^\W\d_]{3,}")


def read(source: Source) -> Iterator[Pair]:
    catalogue = load(source.path, source.reading.encoding)
    found = list(messages(catalogue))
    pairs = [(original, translation) for (_, original), translation, _ in found]
    original = languages.of_label(catalogue.header.get("x-source-language", ""))
    target = target_language(catalogue, source)
    if not original and not target and _is_english(source.languages.trg):
        original = "en"  # as message ids nearly always are
    elif not original and _is_english(target) and _mostly_repeats(pairs):
        original = "en"  # Many projects have a catalogue for English, or for British English.
    is_reversed = direction.is_reversed(original, target, source.languages, str(source.path))
    source.stats.skipped.update(catalogue.skipped)
    for (_, src), trg, line in found:
        yield places.at(line, (trg, src) if is_reversed else (src, trg))


def load(path: Path, encoding: str | None) -> Catalogue:
    is_compiled = compression.head(path, 4) in mo.BYTE_ORDERS
    return mo.load(path, encoding) if is_compiled else po.load(path, encoding)


def messages(catalogue: Catalogue) -> Iterator[tuple[Message, str, int]]:
    """Yields each finished translation with its message and line, and counts the others."""
    for entry in catalogue.entries:
        if not any(entry.translations):
            catalogue.skipped["untranslated"] += 1
        elif entry.is_fuzzy:
            catalogue.skipped["fuzzy"] += 1
        elif not (originals := _originals(entry, catalogue.plural_rule)):
            catalogue.skipped["no-plural-rule"] += 1
        else:
            for original, translation in zip(originals, entry.translations, strict=False):
                if original and translation:
                    yield (entry.context or "", original), translation, entry.line
                else:
                    catalogue.skipped["untranslated" if original else "one-side-missing"] += 1


def paired(first: Catalogue, second: Catalogue, skipped: Counter[str]) -> Iterator[Pair]:
    """Pairs the translations of two catalogues through their message ids.

    The forms of a plural are paired in order, and the language with fewer repeats its last. A pair
    has the line of the first catalogue.
    """
    sources, targets = _forms_by_message(first), _forms_by_message(second)
    skipped.update(first.skipped + second.skipped)
    if unpaired := len(sources.keys() ^ targets.keys()):
        skipped["one-side-missing"] += unpaired
    for message, ours in sources.items():
        if theirs := targets.get(message):
            for form in range(max(len(ours), len(theirs))):
                (src, line), (trg, _) = (own[min(form, len(own) - 1)] for own in (ours, theirs))
                yield places.at(line, (src, trg))


def _forms_by_message(catalogue: Catalogue) -> dict[Message, list[tuple[str, int]]]:
    forms: dict[Message, list[tuple[str, int]]] = {}
    for message, translation, line in messages(catalogue):
        forms.setdefault(message, []).append((translation, line))
    return forms


def _originals(entry: Entry, rule: PluralRule | None) -> list[str] | None:
    """Returns the text that each form translates, unless no rule in the header tells."""
    if entry.plural is None:
        return [entry.original]
    forms = len(entry.translations)
    if forms == 1 and (not rule or rule.forms == 1):  # That form serves for every count.
        return [entry.plural]
    if not rule and forms == 2:
        rule = PluralRule(2, 0)  # gettext's default
    # An entry with too many or too few forms was written for another rule. Nearly all rules put
    # the singular first, so they agree on it unless the header's is one of the others.
    if not rule or (rule.singular != 0 and forms != rule.forms):
        return None
    return [entry.original if form == rule.singular else entry.plural for form in range(forms)]


def target_language(catalogue: Catalogue, source: Source) -> str | None:
    """Returns the header's language, or the path's where the header's is missing or vaguer.

    gettext itself goes by the folder, so headers go unchecked: `sr` is common for `sr@latin`, and
    some still name the English of their template.
    """
    label = catalogue.header.get("language", "")
    stated = languages.of_label(label)
    folder = source.path.parent
    installed_as = folder.parent.name if folder.name == "LC_MESSAGES" else ""
    located = languages.of_label(installed_as or source.path_language or "")
    if not stated or not located:
        return stated or located or label or None
    is_vaguer = located.startswith(f"{stated}_")
    is_left_over = bool(installed_as) and _is_english(stated) and not _is_english(located)
    return located if is_vaguer or is_left_over else stated


def _is_english(language: str | None) -> bool:
    return (language or "").partition("_")[0] == "en"


def _mostly_repeats(pairs: list[Pair]) -> bool:
    """Tells whether most words of the originals recur in their translations."""
    words = [[set(_WORD.findall(side.lower())) for side in pair] for pair in pairs]
    return 2 * sum(len(src & trg) for src, trg in words) > sum(len(src) for src, _ in words)
