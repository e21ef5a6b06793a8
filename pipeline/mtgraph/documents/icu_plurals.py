"""Gives the plurals of a translated ICU message the categories of the target language."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mtgraph.documents import plurals
from mtgraph.documents.editing import Edit, applied
from mtgraph.documents.plurals import Numbered
from mtgraph.text import messages
from mtgraph.text.messages import Choice


class _Form(NamedTuple):
    category: str  # of the target language
    source_key: str  # of the branch that it is translated from
    numbered: Numbered | None


def numbered_sources(source: str, language: str) -> list[Numbered]:
    """Return the texts that `completed` will ask for."""

    def within(choices: tuple[Choice, ...]) -> Iterator[Numbered]:
        for choice in choices:
            yield from (f.numbered for f in _forms(source, choice, language) if f.numbered)
            for branch in choice.branches:
                yield from within(branch.choices)

    return list(within(messages.read(source).choices))


def completed(
    source: str, translation: str, language: str, translated: Callable[[Numbered], str | None]
) -> str:
    """Add the missing categories to a translation that has the source's branches."""

    def stretch(start: int, end: int, ours: tuple[Choice, ...], theirs: tuple[Choice, ...]) -> str:
        edits: list[Edit] = []
        unmatched = list(ours)
        for choice in theirs:
            if original := next((c for c in unmatched if _frame(c) == _frame(choice)), None):
                unmatched.remove(original)
                edits += edits_of(original, choice)
        shifted = (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits)
        return applied(translation[start:end], shifted)

    def edits_of(original: Choice, choice: Choice) -> Iterator[Edit]:
        branches = {branch.key: branch for branch in choice.branches}
        given = {
            ours.key: stretch(theirs.start, theirs.end, ours.choices, theirs.choices)
            for ours, theirs in zip(original.branches, choice.branches, strict=True)
        }
        texts = given | {
            form.category: (form.numbered and translated(form.numbered)) or given[form.source_key]
            for form in _forms(source, original, language)
        }
        for key, text in texts.items():
            if key in branches:
                yield Edit(branches[key].start, branches[key].end, text)
                continue
            at = translation.rindex("other", 0, branches["other"].start)
            opening = translation[at + len("other") : branches["other"].start]
            space = translation[len(translation[:at].rstrip()) : at]
            yield Edit(at, at, f"{key}{opening}{text}}}{space}")

    choices = messages.read(source).choices, messages.read(translation).choices
    return stretch(0, len(translation), *choices)


def _frame(choice: Choice) -> tuple[str, ...]:
    return choice.variable, choice.type, *(branch.key for branch in choice.branches)


def _forms(source: str, choice: Choice, language: str) -> Iterator[_Form]:
    branches = {branch.key: branch for branch in choice.branches}
    is_fluent = source[choice.branches[0].start - 1] != "{"
    if choice.type == "select" or is_fluent or "other" not in branches:
        return
    is_ordinal = choice.type == "selectordinal"
    wanted = plurals.categories(language, is_ordinal) or {}
    texts = {key: source[branch.start : branch.end] for key, branch in branches.items()}
    has_offset = "offset" in source[choice.start : choice.branches[0].start].split(",", 2)[2]
    for category, counts in wanted.items():
        remaining = [count for count in counts if has_offset or f"={count}" not in branches]
        if counts and not remaining:  # as German's `one` after `=1`
            continue
        if is_ordinal:
            yield _Form(category, category if category in branches else "other", None)
            continue
        key = plurals.source_category(texts, category, remaining)
        if category == "other":  # It also serves fractions, and so stays a plural.
            key = "other"
        numbered = None
        helps = plurals.number_helps(wanted.values(), remaining, key == "one")
        if helps and not branches[key].choices:
            numbered = plurals.numbered(texts[key], remaining, key == "one", choice.variable)
        yield _Form(category, key, numbered)
