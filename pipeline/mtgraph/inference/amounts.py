"""Checks the numbers of a translation, and writes those of a source for the target language."""

import re
from decimal import Decimal

from mtgraph.config.settings.base import LanguagePair
from mtgraph.inference.marks import has_words
from mtgraph.models.tokenizers.slots import Replacement
from mtgraph.text import currencies, notation, number_agreement, numbers

_CURRENCY = r"(?:[$€£¥₹₽₩₺₴₪฿]|(?<![A-Za-z])(?:USD|EUR|GBP|JPY|CNY|CHF|INR|CAD|AUD)(?![A-Za-z]))"
_PRICE = re.compile(rf"{_CURRENCY}\s?\d|\d\s?{_CURRENCY}")
_SHORTEST_NAME = 3  # of a currency in Latin letters; a shorter one may be part of any word
_PREFIX = re.compile(rf"(?:(?<![^\s(=])[-−+#])?(?:{_CURRENCY}\s?|(?<!\w)[A-Z]+)?$")  # -$5, and A4
_SUFFIX = re.compile(rf"\s?(?:{_CURRENCY}(?!\s?\d)|[%‰]|°[CF]?)|")
_LONGEST_PREFIX = 8
_DIGITS = re.compile(
    r"(?:(?<![^\s(])\.)?\d+(?:[-.,:/'’٫٬]\d+|[ \xa0\u202f]\d{3}(?!\d))*(?: ?[¼-¾⅓-⅞])?|[¼-¾⅓-⅞]"
)
_IP_ADDRESS = re.compile(r"\d+(?:\.\d+){3}")


class Amounts:
    """Handles the numbers of one language pair. Its texts have no variables or addresses."""

    def __init__(self, pair: LanguagePair) -> None:
        self._src, self._trg = pair.src, pair.trg

    def are_kept(self, source: str, translation: str) -> bool:
        """Tell whether each number has its value and its currency, and none is added."""
        comparison = number_agreement.compare(source, translation, self._src, self._trg)
        return not comparison.share_wrong and self._are_prices_kept(source, translation)

    def are_present(self, source: str, translation: str) -> bool:
        """Tell whether each number has its value. The translation may have further ones."""
        return not number_agreement.compare(source, translation, self._src, self._trg).lost

    def _are_prices_kept(self, source: str, translation: str) -> bool:
        if not _PRICE.search(source):
            return True
        names = (
            n for n in currencies.names(self._trg) if len(n) >= _SHORTEST_NAME or not n.isascii()
        )
        has_currency = re.search(_CURRENCY, translation) or any(
            name in translation.lower() for name in names
        )
        return bool(has_currency) and not currencies.differ(
            source, translation, self._src, self._trg
        )

    def digits(self, source: str) -> list[Replacement]:
        """Return each run of digits with its signs, as the target language writes it."""
        found = [(*match.span(), self._written(match[0])) for match in _DIGITS.finditer(source)]
        return _with_signs(source, found)

    def values(self, source: str) -> list[Replacement]:
        """Like `digits`, but a word such as "million" belongs to its number, and becomes digits."""
        found = [(n.start, n.end, self._in_digits(n)) for n in numbers.read(source, self._src)]
        return _with_signs(source, found)

    def _written(self, digits: str) -> str:
        """Change the separators of 1,299.50 and 1,200, but not those of 3.11, maybe a version."""
        ours, theirs = notation.of(self._src), notation.of(self._trg)
        if not (ours.group and ours.decimal):
            return digits
        group, decimal = re.escape(ours.group), re.escape(ours.decimal)
        is_grouped = re.fullmatch(rf"[1-9]\d?\d?(?:{group}\d{{3}})+(?:{decimal}\d+)?", digits)
        if _IP_ADDRESS.fullmatch(digits) or (not is_grouped and self.are_present(digits, digits)):
            return digits
        separators = {ours.group: theirs.group or "", ours.decimal: theirs.decimal or ours.decimal}
        return "".join(separators.get(character, character) for character in digits)

    def _in_digits(self, number: numbers.Number) -> str:
        value, *others = number.values
        if others or not isinstance(value, Decimal) or not has_words(number.text):
            return self._written(number.text)
        return f"{abs(value).normalize():f}".replace(".", notation.of(self._trg).decimal or ".")


def without_digits(text: str, but_those_of: str) -> str:
    """Remove each run of digits that the other text lacks."""
    allowed = set(_DIGITS.findall(but_those_of))
    spaced = re.compile(f" ?({_DIGITS.pattern})")
    return spaced.sub(lambda match: match[0] if match[1] in allowed else "", text).strip()


def _with_signs(source: str, found: list[Replacement]) -> list[Replacement]:
    """Widen each number by what belongs to it: a minus, a currency, a percent or a degree sign."""
    widened: list[Replacement] = []
    for start, end, text in found:
        earliest = max(widened[-1][1] if widened else 0, start - _LONGEST_PREFIX)
        before, after = _PREFIX.search(source, earliest, start), _SUFFIX.match(source, end)
        prefix, suffix = (match[0] if match else "" for match in (before, after))
        widened.append((start - len(prefix), end + len(suffix), prefix + text + suffix))
    return widened
