"""Cautious language identification.

Identifiers are often wrong about short strings, names and small languages. So a segment counts
as foreign only if it is wholly in the wrong script, or is long and both identifiers reject it.
"""

import functools
import re
from collections import Counter
from typing import Any

import polars as pl
import pycld2

from mtgraph.config.settings.base import LanguagePair
from mtgraph.filters.rules import MARKED, prose
from mtgraph.text import languages, scripts
from mtgraph.text.normalize import change_where, normalize_lines

_SHORTEST = 25  # letters of prose, or their equal
# Any language borrows a Latin name or two, or a Greek symbol.
_MORE_THAN_A_NAME = r"(?:[\p{L}--\p{Latin}]\p{M}*\s?){4}|(?:\p{L}{2}\S*\s+){2}\p{L}{2}"
# A command's synopsis, as in `git add [-n] [--] <pathspec>`, is translated and still looks English.
_MAY_HAVE_COMMAND = r"--[a-z]|\[-|\] \[|<|_[a-z]"
_OPTION, _IDENTIFIER = r"\B--?(?:\[no-\])?[A-Za-z][A-Za-z0-9-]*", r"[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+"
_ARGUMENT = r"<[^<>]{1,40}>|\[[^\[\]]{0,40}\]"
_PREFIX = 48  # characters that are enough to accept most segments
_FEWEST_OWN_WORDS = 2
_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 300
_FEWEST_TO_JUDGE_A_CORPUS = 3
# No identifier tells these apart reliably.
_RELATIVES = [
    {"bs", "hr", "sr", "cnr"},
    {"no", "nb", "nn", "da"},
    {"id", "ms", "zsm"},
    {"zh", "yue", "wuu"},
    {"ar", "arb", "ary", "arz"},
    {"nr", "ss", "xh", "zu"},
]


class LanguageCheck:
    """Serbian passes in both of its scripts, unless `one_script` holds it to Cyrillic."""

    def __init__(self, language: str, one_script: bool = False) -> None:
        code = _base(language)
        self._accepted = next((group for group in _RELATIVES if code in group), {code})
        self._cld2_codes = {c for c in _cld2_codes() if _base(c) in self._accepted}
        self.is_known = bool(self._cld2_codes)
        takes_both = language in languages.WITH_TWO_SCRIPTS and not one_script
        self._script = None if takes_both else languages.script(language)

    def foreign(self, segments: pl.Series, other_side: pl.Series | None = None) -> pl.Series:
        """Marks the segments that are clearly in another language: none, if ours is unknown.

        Given the `other_side` of their pairs, it allows for the words that they borrow from it.
        """
        if not self.is_known:
            return pl.repeat(False, len(segments), eager=True)
        text = _prose_of(segments)
        is_long = _is_long(text)
        foreign = pl.repeat(False, len(text), eager=True)
        if self._script:
            foreign = ~segments.str.contains(f"[{scripts.letters_of(self._script)}]")
            if foreign.any():
                foreign &= is_long | text.str.contains(_MORE_THAN_A_NAME)
        if self._script in ("Hans", "Hant"):
            foreign |= scripts.in_other_chinese_script(text, self._script)

        # The time goes into CLD2. Whatever starts out right is taken to be so. Passing any
        # argument by keyword would make each call a fifth slower.
        asked = (is_long & ~foreign).arg_true()
        detect, codes = pycld2.detect, self._cld2_codes
        starts = text.gather(asked).str.head(_PREFIX).to_list()
        doubts = [
            index
            for index, start in enumerate(starts)
            if detect(start, True)[2][0][1] not in codes and _cld2_guesses(start)[0] not in codes
        ]
        if not doubts:
            return foreign
        in_doubt = asked.gather(doubts)
        others = [""] * len(in_doubt) if other_side is None else other_side.gather(in_doubt)
        verdicts = [
            self._both_reject(segment) and not self._is_ours_but_for_loans(segment, other)
            for segment, other in zip(text.gather(in_doubt), others, strict=True)
        ]
        return foreign.scatter(in_doubt, verdicts)

    def _is_ours_but_for_loans(self, text: str, other_side: str) -> bool:
        """Tells whether the words that the other side lacks are in our language.

        Names and technical terms can outweigh them: "no se pudo iniciar pack-objects".
        """
        shared, words = set(_WORD.findall(other_side.lower())), _WORD.findall(text)
        own = [word for word in words if word.lower() not in shared]
        if not _FEWEST_OWN_WORDS <= len(own) < len(words):
            return False
        rest = " ".join(own)
        return (
            _cld2_guesses(rest)[0] in self._cld2_codes
            or _base(_py3langid().classify(rest)[0]) in self._accepted
        )

    def _both_reject(self, text: str) -> bool:
        guesses = _cld2_guesses(text)
        first = guesses[0]
        if first == "un" or not self._cld2_codes.isdisjoint(guesses):
            return False
        second = _base(_py3langid().classify(text)[0])
        # Where py3langid cannot name our language, it rejects only by agreeing with CLD2.
        return second not in self._accepted and (self._py3langid_knows or second == _base(first))

    @functools.cached_property
    def _py3langid_knows(self) -> bool:
        return any(_base(label) in self._accepted for label in _py3langid().labels)


def language_mismatch(pairs: pl.DataFrame, ours: LanguagePair) -> str | None:
    """Returns a warning if a normalised corpus starts with swapped sides or another language."""
    guesses = {side: other_language(pairs[side], getattr(ours, side)) for side in ("src", "trg")}
    found = {side: guess for side, guess in guesses.items() if guess}
    swapped = {"src": _base(ours.trg), "trg": _base(ours.src)}
    if len(found) == 2 and any(_base(found[side]) == swapped[side] for side in found):
        return f"the sides look swapped: the source is {found['src']} and the target {found['trg']}"
    names = {"src": "source", "trg": "target"}
    wrong = [
        f"the {names[s]} looks like {guess}, not {getattr(ours, s)}" for s, guess in found.items()
    ]
    return ", and ".join(wrong) or None


def other_language(segments: pl.Series, language: str) -> str | None:
    """Returns the language in which a normalised text starts, if that is clearly not this one."""
    text = _prose_of(segments.head(_SAMPLE))
    text = text.filter(_is_long(text))
    foreign = text.filter(LanguageCheck(language).foreign(text))
    if len(foreign) >= _FEWEST_TO_JUDGE_A_CORPUS and 2 * len(foreign) > len(text):
        return Counter(_cld2_guesses(segment)[0] for segment in foreign).most_common(1)[0][0]
    return None


def likeliest_language(segments: list[str]) -> str | None:
    """Returns the language of a text's first segments, if CLD2 has any guess."""
    guess = _cld2_guesses(" ".join(normalize_lines(segments[:_SAMPLE])))[0]
    return None if guess == "un" else languages.canonical(guess)


def _prose_of(segments: pl.Series) -> pl.Series:
    """Removes what is in no language: a message's spans, identifiers, and a command's syntax."""

    def without_syntax(commands: pl.Series) -> pl.Series:
        words = commands.str.replace_all(f"{_OPTION}|{_IDENTIFIER}|{_ARGUMENT}", "")
        return words.str.replace_all(r"\W+", " ").str.strip_chars()

    def cleared(some: pl.Series) -> pl.Series:
        text = prose(some, some.str.contains(MARKED))
        return change_where(text.str.contains(_MAY_HAVE_COMMAND), text, without_syntax)

    return change_where(segments.str.contains(f"{MARKED}|{_MAY_HAVE_COMMAND}"), segments, cleared)


def _is_long(text: pl.Series) -> pl.Series:
    return scripts.width(text) >= _SHORTEST


def _cld2_guesses(text: str) -> list[str]:
    """Returns CLD2's language codes, the likeliest first."""
    _, _, guesses = pycld2.detect(text, isPlainText=True, bestEffort=True)
    return [code for _, code, _, _ in guesses]


@functools.cache
def _cld2_codes() -> set[str]:
    return {code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}


@functools.cache
def _base(tag: str) -> str:
    return (languages.canonical(tag) or tag).partition("_")[0]


@functools.cache
def _py3langid() -> Any:
    """py3langid is slow to load and to run, so it is asked only for a second opinion."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
