"""Translates a line with a model that was trained with the first masking, that of c42fb14.

Each sentence comes out as it did in that release, so the repairs of `carrying` do not apply.
"""

from mtgraph.config.settings.base import LanguagePair
from mtgraph.inference.batching import Translation, together
from mtgraph.inference.first_masking import find, mask, maskable_parts, unmask
from mtgraph.models.tokenizers.slots import replaced
from mtgraph.text import sentences
from mtgraph.text.normalize import normalize_line


def translate(line: str, pair: LanguagePair) -> Translation[str]:
    """Translate a line sentence by sentence, keeping the space around it."""
    text = normalize_line(line)
    view = replaced(text, ((*match.span(), _stand_in(match[0])) for match in find(text)))
    found = sentences.cut(text, sentences.starts(view, pair.src))
    translations = yield from together(_sentence(sentence, pair.trg) for sentence in found)
    return sentences.with_margins(line, sentences.join_sentences(translations, pair.trg))


def _stand_in(placeholder: str) -> str:
    """Return text of the same length in which no sentence can end. A tag is like a bracket."""
    if placeholder.startswith("<"):
        return (")" if placeholder.startswith("</") else "(") * len(placeholder)
    return "\N{OBJECT REPLACEMENT CHARACTER}" * len(placeholder)


def _sentence(sentence: str, language: str) -> Translation[str]:
    parts = [mask(part) for part in maskable_parts(sentence.strip())]
    translations = yield [text for text, _ in parts]
    unmasked = (unmask(text, *part) for text, part in zip(translations, parts, strict=True))
    return sentences.join_parts(unmasked, language)
