"""Cautious language identification.

Identifiers are often wrong about short strings, names and small languages. So a segment counts
as foreign only if it is long, and either is in the wrong script or both identifiers object.
"""

import functools

import polars as pl
import pycld2
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from mtgraph.config import languages
from mtgraph.filters.scripts import letters_of

_SHORTEST = 25  # characters of prose
_NOT_PROSE = r"\S+://\S+|\S+@\S+|<[^<>]*>|%\(\w+\)\w|\{+[^{}]*\}+"
# No identifier tells these apart reliably.
_RELATIVES = [
    {"bs", "hr", "sr", "cnr"},
    {"no", "nb", "nn", "da"},
    {"id", "ms", "zsm"},
    {"zh", "yue", "wuu"},
    {"ar", "arb", "ary", "arz"},
]


class LanguageCheck:
    def __init__(self, language: str) -> None:
        code = _base(language)
        self._accepted = next((group for group in _RELATIVES if code in group), {code})
        cld2 = {_base(c) for name, c in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
        self.is_known = bool(self._accepted & cld2)
        script = languages.script(language)
        # Serbian is at home in two scripts.
        self._letters = letters_of(script) if script and language != "sr" else None

    def foreign(self, segments: pl.Series) -> pl.Series:
        """Which segments are clearly not in this language. None, if it is not a known one."""
        if not self.is_known:
            return pl.repeat(False, len(segments), eager=True)
        prose = segments.str.replace_all(_NOT_PROSE, "")
        verdicts = [len(text) >= _SHORTEST and self._both_object(text) for text in prose.to_list()]
        foreign = pl.Series(verdicts, dtype=pl.Boolean)
        if self._letters:
            none_of_its_letters = ~prose.str.contains(f"[{self._letters}]")
            foreign |= none_of_its_letters & (prose.str.len_chars() >= _SHORTEST)
        return foreign

    def _both_object(self, text: str) -> bool:
        _, _, guesses = pycld2.detect(text, isPlainText=True, bestEffort=True)
        first = guesses[0][1]
        if first == "un" or any(_base(code) in self._accepted for _, code, _, _ in guesses):
            return False
        second = _base(_py3langid().classify(text)[0])
        # Where py3langid cannot name our language, it objects only by agreeing with CLD2.
        return second not in self._accepted and (self._py3langid_knows or second == _base(first))

    @functools.cached_property
    def _py3langid_knows(self) -> bool:
        return any(_base(label) in self._accepted for label in _py3langid().labels)


@functools.cache
def _base(tag: str) -> str:
    return (languages.canonical(tag) or tag).partition("_")[0]


@functools.cache
def _py3langid() -> LanguageIdentifier:
    """Slow to load and to run, so it is asked only for a second opinion."""
    return LanguageIdentifier.from_model_file(MODEL_FILE)
