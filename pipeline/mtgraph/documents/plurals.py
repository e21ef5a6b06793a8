"""A language's plural forms, and the source from which each one is best translated.

English has one plural where Polish has two, so "%d files" cannot give both. The model gets
"2 files" and "5 files" instead, and the variable then takes the number's place again.
"""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import babel
from babel.messages.plurals import PLURALS

from mtgraph.text import messages
from mtgraph.text.messages import Kind
from mtgraph.text.messages.comparison import placeholders

CATEGORIES = ("zero", "one", "two", "few", "many", "other")  # CLDR's, in its order
# Larger numbers are written with separators, which differ between languages.
SAMPLE_COUNTS = range(1000)
_COUNT_NAME = re.compile(r"\b(?:count|counter|n|num|number)\b", re.IGNORECASE)
_INTEGER_VARIABLE = re.compile(r"%.*[diu]")


class Numbered(NamedTuple):
    """A source that has a number in place of the variable that it counts by."""

    text: str
    number: int
    variable: str

    def restored(self, translation: str) -> str | None:
        """Put the variable back, if the translation has the number once and in digits."""
        found = list(_number_pattern(self.number).finditer(translation))
        if len(found) != 1:
            return None
        return translation[: found[0].start()] + self.variable + translation[found[0].end() :]


def gettext_rule(language: str) -> str | None:
    """Return the value of a `Plural-Forms` header, if one is known for the language."""
    locale = _locale(language)
    known = locale and (PLURALS.get(str(locale)) or PLURALS.get(locale.language))
    return f"nplurals={known[0]}; plural={known[1]};" if known else None


@functools.cache
def categories(language: str, is_ordinal: bool = False) -> dict[str, list[int]] | None:
    """Return the language's CLDR categories, each with the sample counts that belong to it."""
    if not (locale := _locale(language)):
        return None
    rule = locale.ordinal_form if is_ordinal else locale.plural_form
    found: dict[str, list[int]] = {c: [] for c in CATEGORIES if c in rule.tags or c == "other"}
    for count in SAMPLE_COUNTS:
        found[rule(count)].append(count)
    return found


def has_several_plurals(forms: Iterable[Sequence[int]]) -> bool:
    """Tell whether a language has more forms for whole numbers than a singular and a plural."""
    return sum(map(bool, forms)) > 2


def number_helps(forms: Iterable[Sequence[int]], counts: Sequence[int], is_singular: bool) -> bool:
    """Tell whether the source of the form for these counts leaves open which form is meant."""
    return has_several_plurals(forms) or (1 in counts and 2 not in counts and not is_singular)


def singular_serves(singular: str, plural: str, counts: Sequence[int]) -> bool:
    """Tell whether the form for these counts is to be translated from the singular.

    "One file" does not serve Russian's first form, which is also that of 21.
    """
    if 1 not in counts or 2 in counts:
        return False
    return len(counts) == 1 or _variables(plural) <= _variables(singular)


def source_category(sources: Mapping[str, str], category: str, counts: Sequence[int]) -> str:
    """Choose which of a message's categories is the source of one of the target's."""
    if "one" in sources and singular_serves(sources["one"], sources["other"], counts):
        return "one"
    return category if category in sources and category != "one" else "other"


def numbered(
    text: str, counts: Sequence[int], is_singular: bool, variable: str | None = None
) -> Numbered | None:
    """Write one of the counts into the text, if it is clear where.

    `variable` is the name that an ICU plural counts by, and the text is then one of its branches.
    """
    spans = messages.read(text, in_plural=variable is not None).of(Kind.VARIABLE)
    if variable:
        candidates = [s for s in spans if s.text.strip("{ }").partition(",")[0] in ("#", variable)]
    else:
        named = [span for span in spans if _COUNT_NAME.search(span.text)]
        integers = [span for span in spans if _INTEGER_VARIABLE.fullmatch(span.text)]
        candidates = named or integers
    fitting = [1] if is_singular else [n for n in counts if n > 1] or counts[::-1]
    number = next((n for n in fitting if not _number_pattern(n).search(text)), None)
    if len(candidates) != 1 or number is None:
        return None
    span = candidates[0]
    return Numbered(f"{text[: span.start]}{number}{text[span.end :]}", number, span.text)


def _number_pattern(number: int) -> re.Pattern[str]:
    return re.compile(rf"(?<![\d%${{])(?<!\d[.,]){number}(?![.,]?\d)")


def _variables(text: str) -> set[str]:
    return {span.text for span in placeholders(messages.read(text, in_plural=True))}


def _locale(language: str) -> babel.Locale | None:
    for code in language, language.partition("_")[0]:
        try:
            return babel.Locale.parse(code)
        except (ValueError, babel.UnknownLocaleError):
            continue
    return None
