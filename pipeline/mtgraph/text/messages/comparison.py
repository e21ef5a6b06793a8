"""Compares the placeholders of a source with those of its translation.

Placeholders are variables, tags and the frames of choices. Cleaning asks cautiously whether
they `differ`; the metric and the reward count strictly how many are `lost`.
"""

import re
from collections import Counter
from collections.abc import Iterator

from mtgraph.text.messages import printf
from mtgraph.text.messages.parts import TAGS, Choice, Kind, Message, Span
from mtgraph.text.messages.reader import is_like_an_amount, read

_MAY_HOLD_VARIABLE = re.compile(r"[%{$]")
_URL_ESCAPE = re.compile(r"(?:%[0-9A-F]{2})|%[0-9][a-f]|%[a-f][0-9]")
_TRANSLATED_ATTRIBUTE = re.compile(
    r"""\s(?:title|alt|placeholder|aria-label|label)\s*+=\s*+(?:"[^"]*+"|'[^']*+')"""
)
_LINK_TITLE = re.compile(r' "[^"]*"\)$')
_POSITION = re.compile(r"(?<=[%*])\d+\$")
_LOCAL_DIGITS = re.compile(r"(?<=^%)(?:'|I(?!32|64))(?=[\d.]*l*[diuf]$)")  # glibc's %'d and %Id
_PADDING = re.compile(r"(?<=^%)[-+#0',\d.]+(?=[A-Za-z]+$)|(?<=^%)L(?=[\dn])")
_FORMATTED = re.compile(r"(\{[\w.]*)[,:!].*")
_NAMED = re.compile(r"^[{:]\s?\w|^%\w+%$")
_PERCENT_WORD = re.compile(r"per ?cent", re.IGNORECASE)


def placeholders(message: Message) -> list[Span]:
    """Returns the variables and tags, with the variables inside code, URLs and attributes."""
    found = []
    for span in message.spans:
        if span.kind is Kind.VARIABLE or span.kind in TAGS:
            found.append(span)
        if span.kind in (Kind.CODE, Kind.URL, *TAGS) and _MAY_HOLD_VARIABLE.search(span.text):
            found += _variables_inside(span)
    return found


def lost(source: str, translation: str) -> tuple[int, int]:
    """Returns how many of the source's placeholders are missing or altered, and how many it has.

    A language has plural forms of its own, so what stands in a choice's branches is wanted once,
    however many branches repeat it. If all are there, those count that no longer work: a printf
    variable that takes another argument, and an end tag that closes nothing.
    """
    ours = read(source)
    theirs = _read_beside(ours, translation)
    wanted, given = _counts(ours), _counts(theirs)
    missing = wanted - given
    if missing:
        missing -= _misread(ours, theirs)
    return missing.total() or min(wanted.total(), _misplaced(ours, theirs)), wanted.total()


def differ(src: str, trg: str) -> bool:
    """Tells whether one side clearly has a placeholder that the other lacks.

    Order, repetition, padding and attributes make no difference, but printf must take as many
    arguments on both sides.
    """
    ours, theirs = read(src), read(trg)
    if not ours.choices and [s.text for s in ours.spans] == [s.text for s in theirs.spans]:
        return False
    ours, theirs = _read_beside(theirs, src), _read_beside(ours, trg)
    taken = [len(dict(_arguments(side))) for side in (ours, theirs)]
    if all(taken) and taken[0] != taken[1] and "|" not in src:
        return True
    our_keys, their_keys = _loose_keys(ours), _loose_keys(theirs)
    our_choices, their_choices = _choice_variables(ours), _choice_variables(theirs)
    # A translation may choose by a gender that the source does not need, but not the reverse.
    if not our_choices <= their_choices | their_keys.keys():
        return True
    return any(
        key not in their_keys and key not in their_choices and not _is_excused(span, theirs)
        for key, span in our_keys.items()
    ) or any(
        key not in our_keys and key not in our_choices and not _is_excused(span, ours)
        for key, span in their_keys.items()
        if not span.text.startswith(":")  # French has a space before a colon, and not always after
    )


def _read_beside(other: Message, text: str) -> Message:
    """Reads `%%1` as a percent sign and a variable, if the other side has the two as `%1%`."""
    if "%%" in text:
        for variable in {span.text for span in other.of(Kind.VARIABLE) if span.text[0] == "%"}:
            if re.search(rf"{re.escape(variable)}\s?%(?!%)", other.text):
                text = text.replace(f"%{variable}", f"% {variable}")
    return read(text)


def _arguments(message: Message) -> list[tuple[int, str]]:
    """Of a choice's branches only one is shown, so its variables have no fixed positions."""
    return [] if message.choices else printf.arguments(placeholders(message))


def _misplaced(source: Message, translation: Message) -> int:
    ours, theirs = _arguments(source), _arguments(translation)
    has_the_same_types = sorted(t for _, t in ours) == sorted(t for _, t in theirs)
    moved = len(set(ours) - set(theirs)) if has_the_same_types else 0
    before, after = (
        sum(tag.partner is None for tag in side.of(Kind.END_TAG)) for side in (source, translation)
    )
    return moved + max(0, after - before)


def _variables_inside(span: Span) -> list[Span]:
    """The offsets of these spans are of no use."""
    if span.kind is Kind.URL or span.name == "[]":
        inner = _URL_ESCAPE.sub(" ", span.text)
    else:
        inner = span.text
    inner = re.sub(r"[`<>/\]]|www\.|mailto:", " ", inner)
    return [found for found in read(inner).of(Kind.VARIABLE) if not found.text.startswith(":")]


def _all_choices(choices: tuple[Choice, ...]) -> Iterator[Choice]:
    for choice in choices:
        yield choice
        for branch in choice.branches:
            yield from _all_choices(branch.choices)


def _choice_variables(message: Message) -> set[str]:
    return {f"{{{choice.variable}}}" for choice in _all_choices(message.choices)}


def _exact_key(span: Span) -> str:
    """Returns a placeholder without what a translator may change."""
    if span.name == "[]":
        return _LINK_TITLE.sub(")", span.text)
    if span.kind in TAGS:
        text = _TRANSLATED_ATTRIBUTE.sub("", span.text).replace("'", '"')
        return "".join(text.replace("/>", ">").split())
    if span.text[0] == "$" and span.text[-1] == "$":  # WebExtensions ignore the case
        return span.text.upper()
    return "".join(_LOCAL_DIGITS.sub("", _POSITION.sub("", span.text)).split())


def _loose_keys(message: Message) -> dict[str, Span]:
    keys = {}
    for span in placeholders(message):
        if span.kind in TAGS:
            keys[f"</{span.name}>".lower() if span.kind is Kind.END_TAG else span.name.lower()] = (
                span
            )
        elif span.text != "#":
            key = _PADDING.sub("", _exact_key(span))
            key = key[1:] if key.startswith(("%{", "${", "#{")) else key
            keys[_FORMATTED.sub(r"\1}", key) if key[0] == "{" else key] = span
    return keys


def _is_excused(span: Span, other: Message) -> bool:
    """Tells whether the other side shows that a span was no placeholder, or has it after all."""
    if span.kind in TAGS:
        is_alone = span.kind is Kind.START_TAG and span.partner is None
        return is_alone and bool(other.of(Kind.ANGLE_BRACKETS))
    if not is_like_an_amount(span):
        return _occurrences(span.text, other) > 0
    if _has_amount(span.text, other.text) or _occurrences(span.text, other):
        return True
    if any(is_like_an_amount(s) and s.text[0] == span.text[0] for s in other.spans):
        return False
    # The number may be spelt out, and a price in any of a hundred words for the dollar.
    return span.text[0] == "$" or bool(_PERCENT_WORD.search(other.text))


def _has_amount(variable: str, text: str) -> bool:
    """Tells whether the text has the number of `%7` or `$5`, as a number."""
    return bool(re.search(rf"(?<![\d%$]){variable[1:]}(?!\d)", text))


def _occurrences(placeholder: str, message: Message) -> int:
    """Counts a placeholder where the words that touch it have made it read as something else."""
    text = message.text.replace("%%", "  ") if "%%" not in placeholder else message.text
    pattern = re.escape(placeholder)
    if placeholder[0] == "{":
        pattern = rf"(?<![{{%$]){pattern}"
    elif placeholder[0] in "$:" and placeholder[-1].isalpha():
        pattern += "(?![A-Za-z0-9_])"
    elif placeholder[0] == "%":
        pattern += r"(?!\$)"
    return len(re.findall(pattern, text))


def _counts(message: Message) -> Counter[str]:
    """Counts the placeholders, and the parts of frames, by their exact keys."""
    counts: Counter[str] = Counter()
    position = 0
    for choice in message.choices:
        counts += _counts(read(message.text[position : choice.start]))
        counts += _counts_in_choice(message.text, choice)
        position = choice.end
    rest = read(message.text[position:]) if position else message
    counts += Counter(map(_exact_key, placeholders(rest)))
    if "|" in rest.text:  # Symfony, Laravel and Vue part the forms of a plural so.
        for variable in rest.of(Kind.VARIABLE):
            if _NAMED.search(variable.text):
                counts[_exact_key(variable)] = 1
    return counts


def _counts_in_choice(text: str, outermost: Choice) -> Counter[str]:
    keys = set(map(_exact_key, placeholders(read(text[outermost.start : outermost.end]))))
    for choice in _all_choices((outermost,)):
        # A select keeps all of its keys. Of a plural's, only these are the same in each language.
        keys |= {
            f"{choice.variable}, {choice.type}, {branch.key}"
            for branch in choice.branches
            if choice.type == "select" or branch.key == "other" or branch.key.startswith("=")
        }
        if choice.type != "select" and f"{{{choice.variable}}}" in keys:
            keys = keys - {f"{{{choice.variable}}}"} | {"#"}
    return Counter(keys)


def _misread(source: Message, translation: Message) -> Counter[str]:
    """Counts the source's variables that a translation has kept, but that read differently there.

    `{level}%` is `%{level}` in Turkish, `%7` is `7%` in English, and `%1` before `3` is `%13`.
    """
    given, found = _counts(translation), Counter[str]()
    text = translation.text
    for variable in {s.text: s for s in placeholders(source) if s.kind is Kind.VARIABLE}.values():
        written, key = variable.text, _exact_key(variable)
        if written == "#" or written.lstrip("%$") not in text:
            continue
        count = _occurrences(written, translation)
        if is_like_an_amount(variable):
            sign = "%" if written[0] == "%" else ""
            count += len(re.findall(rf"(?<![\d%$]){written[1:]}(?!\d)\s?{sign}", text))
        for sign in "%$":
            if written[0] == "{" and sign in source.text:
                count += text.count(sign + written) - source.text.count(sign + written)
            elif written.startswith(sign + "{"):
                count += len(re.findall(rf"{re.escape(written[1:])}\s?[{sign}]", text))
        found[key] = max(found[key], count - given[key])
    return found
