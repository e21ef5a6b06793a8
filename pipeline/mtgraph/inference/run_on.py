"""Rescues a sentence that a model drops because the one before it has no full stop.

Captions, headings and list items often lack one, and a sentence may end in an abbreviation. No
splitter can be sure there, so the text is only taken apart if the model's translation of the whole
is clearly too short.
"""

import re

from mtgraph.config.settings.base import LanguagePair
from mtgraph.inference.batching import Translation
from mtgraph.text import sentences

# By language, words that have a capital at the start of a sentence and hardly anywhere else.
_OPENING_WORDS = {
    "en": "A|An|The|This|These|That|Those|There|It|He|She|We|You|They|His|Her|Our|Your|Their"
    "|Some|Several|Many|Please|One|Two|Three|Four|Five|Six|Seven|Eight|Nine|Ten",
}
_FEWEST_WORDS = 3  # of a sentence
_LEAST_LENGTH = 0.9  # of a complete translation, as a share of that of its sentences alone


def translate(text: str, pair: LanguagePair) -> Translation[str]:
    """Ask the model for the translation of what seems to be one sentence."""
    starts = _possible_starts(text, pair.src)
    whole, *alone = yield [text, *(sentences.cut(text, starts) if starts else [])]
    joined = sentences.join_sentences(alone, pair.trg)
    return joined if len(whole) < _LEAST_LENGTH * len(joined) else whole


def _possible_starts(text: str, language: str) -> list[int]:
    if not (words := _OPENING_WORDS.get(language.partition("_")[0])):
        return []
    starts = [0]
    for opening in re.finditer(rf"(?<=[a-z.] )(?:{words}) [a-z]", text):
        at = opening.start()
        if min(text.count(" ", starts[-1], at), text.count(" ", at) + 1) >= _FEWEST_WORDS:
            starts.append(at)
    return starts[1:]
