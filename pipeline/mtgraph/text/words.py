"""Cuts text into words and signs. In a script without spaces, each character is a word."""

import re

_UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Myanmar and Khmer
    "\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
# Accents, vowel signs and joiners, which are no letters to Python.
_ON_A_LETTER = (
    "\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
    "\u200c\u200d"
)
_ON_AN_UNSPACED_LETTER = "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd"
_WORD = rf"(?:[^\W{_UNSPACED}]++|[{_ON_A_LETTER}]++)++|[{_UNSPACED}][{_ON_AN_UNSPACED_LETTER}]*+"
WORD = re.compile(_WORD)
WORD_OR_SIGN = re.compile(rf"{_WORD}|\S")
