"""Changes pairs, to augment a training set or to make an `aug-NAME` test set harder.

All modifiers but `literals` have the names that OpusTrainer gives them.
"""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from mtgraph.corpus import literals
from mtgraph.corpus.segments import Pair
from mtgraph.text import messages

Change = Callable[[Pair, random.Random], list[Pair]]

_SHARE_IN_MIX = 0.05
_TYPO_CHANCE = 0.1  # for each word, and one at least
_SHORT_WORDS = 2
_RENUMBERED_SHARE = 0.5  # of the pairs whose sides share a number; the others get a new literal
_LONE_LITERAL_SHARE = 0.1
_NOISE = [(0x21, 0x7E), (0x391, 0x3A1), (0x410, 0x44F), (0x4E00, 0x4FFF), (0x1F600, 0x1F64F)]
_FINAL_PUNCTUATION = re.compile(r"\s*[.!?…。！？؟।]+$")


def modified(pairs: Iterable[Pair], name: str, seed: int) -> Iterator[Pair]:
    generator = random.Random(seed)
    for pair in pairs:
        yield from _CHANGES[name](pair, generator)


def training_copies(pair: Pair, name: str, seed: int) -> list[Pair]:
    """Returns what a modifier adds to a training set that already has the pair."""
    return [copy for copy in modified([pair], name, seed) if copy != pair and all(copy)]


def _fixed_spans(text: str) -> list[messages.Span]:
    """Returns the parts of a message that no modifier may change."""
    spans = messages.read(text).spans
    return [span for span in spans if span.kind is not messages.Kind.ANGLE_BRACKETS]


def _words(text: str) -> list[str]:
    """Splits at the spaces, except those inside a tag, a variable or code."""
    inside = {index for span in _fixed_spans(text) for index in range(span.start, span.end)}
    cuts = [space.start() for space in re.finditer(" ", text) if space.start() not in inside]
    return [text[start + 1 : end] for start, end in pairwise([-1, *cuts, len(text)])]


def _on_both_sides(change: Callable[[str], str]) -> Change:
    def around_spans(text: str) -> str:
        parts, end = [], 0
        for span in _fixed_spans(text):
            parts += [change(text[end : span.start]), span.text]
            end = span.end
        return "".join([*parts, change(text[end:])])

    return lambda pair, _: [(around_spans(pair[0]), around_spans(pair[1]))]


def _title(text: str) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in text.split(" "))


def _without_final_punctuation(pair: Pair, _: random.Random) -> list[Pair]:
    return [(_FINAL_PUNCTUATION.sub("", pair[0]), _FINAL_PUNCTUATION.sub("", pair[1]))]


def _typos(pair: Pair, generator: random.Random) -> list[Pair]:
    """Adds typos to the source alone."""
    words = _words(pair[0])
    typable = [index for index, word in enumerate(words) if len(word) > 2 and word.isalpha()]
    chosen = [index for index in typable if generator.random() < _TYPO_CHANCE]
    for index in chosen or generator.sample(typable, min(1, len(typable))):
        word, at = words[index], generator.randrange(len(words[index]) - 1)
        slip = generator.choice([word[at + 1] + word[at], word[at], word[at] * 2 + word[at + 1]])
        words[index] = word[:at] + slip + word[at + 2 :]
    return [(" ".join(words), pair[1])]


def _noise_word(generator: random.Random) -> str:
    block = generator.choice(_NOISE)
    return "".join(chr(generator.randint(*block)) for _ in range(generator.randint(2, 5)))


def _noise(pair: Pair, generator: random.Random) -> list[Pair]:
    """Puts a line of nonsense that is its own translation before the pair."""
    line = " ".join(_noise_word(generator) for _ in range(generator.randint(1, 4)))
    return [(line, line), pair]


def _inline_noise(pair: Pair, generator: random.Random) -> list[Pair]:
    """Inserts the same word of nonsense into both sides, at the same relative position."""
    word, share = _noise_word(generator), generator.random()

    return [(_inserted(word, pair[0], share), _inserted(word, pair[1], share))]


def _inserted(word: str, text: str, share: float) -> str:
    words = _words(text)
    words.insert(round(share * len(words)), word)
    return " ".join(words)


def _literals(pair: Pair, generator: random.Random) -> list[Pair]:
    """Changes the numbers that both sides share, or gives both a number, a URL or an address."""
    if generator.random() < _RENUMBERED_SHARE:
        renumber = literals.renumbering(pair, generator)
        if (renumbered := _on_both_sides(renumber)(pair, generator)) != [pair]:
            return renumbered
    literal, share = literals.invent(pair[0], generator), generator.random()
    if generator.random() < _LONE_LITERAL_SHARE:
        return [(literal, literal)]

    def inserted(text: str) -> str:
        body = _FINAL_PUNCTUATION.sub("", text)
        return _inserted(literal, body, share) + text[len(body) :]

    return [(inserted(pair[0]), inserted(pair[1]))]


def _only_short(pair: Pair, _: random.Random) -> list[Pair]:
    return [pair] if max(len(side.split()) for side in pair) <= _SHORT_WORDS else []


def _mix(*names: str) -> Change:
    def one_or_none(pair: Pair, generator: random.Random) -> list[Pair]:
        index = int(generator.random() / _SHARE_IN_MIX)
        return _CHANGES[names[index]](pair, generator) if index < len(names) else [pair]

    return one_or_none


_CHANGES: dict[str, Change] = {
    "upper": _on_both_sides(str.upper),
    "title": _on_both_sides(_title),
    "typos": _typos,
    "punct": _without_final_punctuation,
    "noise": _noise,
    "inline-noise": _inline_noise,
    "literals": _literals,
    "short": _only_short,
    "mix": _mix("upper", "title", "typos", "punct", "noise", "inline-noise"),
    "mix-nocase": _mix("typos", "punct", "noise", "inline-noise"),
    "mix-cjk": _mix("punct", "noise", "inline-noise"),
}
