"""Patterns for URLs, e-mail addresses and paths.

An address ends at the first letter of a script that does not part it from the next word by a
space, as Chinese, Japanese, Korean and Thai do not.
"""

import re

_LATIN = r"A-Za-z0-9\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u1e00-\u1eff"
# The letters of Greek, Cyrillic, Armenian, Hebrew, Arabic, Georgian and the scripts of India.
_OTHER_SPACED = (
    r"\u0386-\u052f\u0531-\u0556\u0561-\u0587\u05d0-\u05ea\u0620-\u065f\u0671-\u06d3"
    r"\u10a0-\u10fa\u0900-\u0963\u0966-\u0df3"
)
_IN_URL = rf"[{_LATIN}._~:/?#@!$&+,;=%-]"
_URL_PIECE = (
    rf"{_IN_URL}|\((?:{_IN_URL}|[{_OTHER_SPACED}]){{0,200}}+\)|\[[0-9a-f:]{{0,45}}\]"
    rf"|\{{\{{ ?[\w.]++ ?\}}\}}|\{{[\w.]*+\}}|(?<![A-Za-z])[{_OTHER_SPACED}]++"
    # Wikipedia's titles are the usual exception. Hiragana after one is grammar.
    r"|(?<=/wiki/)[^\W\u3040-\u309f]++"
)
URL = (
    r"(?:(?i:https?)://|(?<![A-Za-z0-9])(?:[a-z][a-z0-9+]{1,15}://|www\.(?=\w)|mailto:))"
    rf"(?:{_URL_PIECE})++"
)
EMAIL = (
    rf"(?<![{_LATIN}])[{_LATIN}][{_LATIN}._+-]{{0,63}}+"
    rf"@(?:[{_LATIN}-]{{1,63}}+\.){{1,8}}[A-Za-z]{{2,24}}"
)

_NAME = rf"\.{{0,2}}[{_LATIN}_](?:[{_LATIN}_.+-]{{0,254}}[{_LATIN}_])?+"
_NAMES = rf"(?:/(?:{_NAME}|\.\.(?=/)))"
_FILE = r"[\w-]{1,80}+(?:\.[\w-]{1,40}(?=\.\w)){0,4}\.[a-z][a-z0-9]{1,4}\b"
_ROOTS = "bin|boot|dev|etc|home|lib|mnt|opt|proc|root|run|sbin|srv|sys|tmp|usr|var"
_WINDOWS_NAME = rf"(?:Program Files(?: \(x86\))?|{_NAME}(?:(?: [A-Z]\w{{0,40}}){{1,3}}(?=\\))?)"
PATH = (
    rf"(?<![{_LATIN}{_OTHER_SPACED}_/\\.)\]}}%-])(?:"
    rf"(?:~|\.\.?){_NAMES}++/?"
    rf"|(?=/[A-Za-z_.]){_NAMES}{{2,}}+/?"
    rf"|(?a:/(?:(?:{_ROOTS})\b/?|{_FILE}))"
    rf"|(?a:\.[a-z][\w-]{{1,40}}+){_NAMES}++/?"
    rf"|(?a:[A-Za-z_][\w-]{{0,80}}+/(?:[\w.-]{{1,80}}+/){{0,16}}+{_FILE})"
    rf"|(?:[A-Za-z]:|\\(?=\\{_NAME}\\))(?:\\{{1,2}}{_WINDOWS_NAME})++\\?"
    rf"|[A-Z]:{_NAMES}++/?"
    r")"
)
_SCHEME = re.compile(r"[^:.]*(?:://|[:.])")


def url_length(candidate: str) -> int:
    """Returns the length without the sentence's punctuation, or 0 if only a scheme remains."""
    length = len(candidate.rstrip(".,;:!?"))
    scheme = _SCHEME.match(candidate)
    return length if scheme and length > scheme.end() else 0
