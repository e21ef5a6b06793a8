"""Makes up numbers, URLs and e-mail addresses, from which a model learns to copy such text."""

import random
import re
import string
from collections.abc import Callable

from mtgraph.corpus.segments import Pair

_NUMBER = re.compile(r"(?<![A-Za-z\d])[0-9]+(?![A-Za-z\d])")
_WORD = re.compile(r"\b[a-z]{3,10}\b")
# Each # is a digit. Decimals and thousands are left out, since languages write them differently.
_NUMBER_FORMS = ["#", "##", "##", "###", "###", "####", "####", "#####", "######", "########"]
_NUMBER_FORMS += ["##:##", "#-#", "###-####", "##/##", "#.#.#", "#.##.#", "####-##-##"]
_URL_STARTS = ("https://", "https://", "https://www.", "http://", "www.")
_DOMAINS = ("com", "com", "org", "net", "edu", "gov", "io", "info", "de", "fr", "co.uk", "eu")
_URL_ENDS = ("", "", "", "", "/", ".html", ".pdf", "?{name}={number}", "/{number}", "#{name}")


def invent(source: str, generator: random.Random) -> str:
    """Returns a number, a URL or an e-mail address.

    Their names are partly words of the source, which a model must learn not to translate there.
    """
    words: list[str] = _WORD.findall(source.lower())

    def name() -> str:
        if words and generator.random() < 0.5:
            return generator.choice(words)
        return "".join(generator.choices(string.ascii_lowercase, k=generator.randint(2, 7)))

    def names(separators: str) -> str:
        return generator.choice(separators).join(name() for _ in range(generator.choice((1, 1, 2))))

    kind = generator.choice(("number", "number", "url", "url", "e-mail"))
    if kind == "number":
        form = generator.choice(_NUMBER_FORMS)
        return re.sub("#", lambda _: generator.choice(string.digits), form)
    host = f"{names('-.')}.{generator.choice(_DOMAINS)}"
    if kind == "e-mail":
        return f"{names('._')}@{host}"
    path = "".join(f"/{names('-_')}" for _ in range(generator.randint(0, 2)))
    end = generator.choice(_URL_ENDS).format(name=name(), number=generator.randrange(1000))
    return generator.choice(_URL_STARTS) + host + (path and path + end)


def renumbering(pair: Pair, generator: random.Random) -> Callable[[str], str]:
    """Returns a function that replaces the pair's numbers, if both sides have the same ones."""
    ours, theirs = (sorted(_NUMBER.findall(side)) for side in pair)
    changes = {number: _similar(number, generator) for number in ours} if ours == theirs else {}
    return lambda text: _NUMBER.sub(lambda match: changes.get(match[0], match[0]), text)


def _similar(number: str, generator: random.Random) -> str:
    """Returns a number that takes the same plural form in most languages.

    That form depends on the last digit, and on whether the number is 0, 1 or in the teens.
    """
    if number in ("0", "1"):
        return number
    tens = "1" if number[-2:-1] == "1" else generator.choice("23456789")
    return "".join(generator.choices("123456789", k=max(0, len(number) - 2))) + tens + number[-1]
