"""Runs the steps around `align` on a made-up corpus whose right links are known."""

import random
import string

from mtgraph.config.settings import align as align_settings
from mtgraph.config.settings import tokenize as tokenize_settings
from mtgraph.config.settings import vocab as vocab_settings
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Corpus
from mtgraph.events import Events
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.steps import align, tokenize, vocab
from mtgraph.steps.job import Job
from mtgraph.training.data.alignments import UNALIGNED, Alignments
from mtgraph.training.data.tokens import TokenizedData

_generator = random.Random(0)
_WORDS = ["".join(_generator.choices(string.ascii_lowercase, k=6)) for _ in range(120)]
DICTIONARY = dict(zip(_WORDS[:60], _WORDS[60:], strict=True))
PARTICLE = "ja"  # which translates nothing


def pairs(count, seed=0):
    """Translates word by word, but moves the first word to the end and may add a particle."""
    generator, made = random.Random(seed), []
    for _ in range(count):
        source = generator.sample(list(DICTIONARY), generator.randint(3, 8))
        target = [DICTIONARY[word] for word in [*source[1:], source[0]]]
        if generator.random() < 0.3:
            target.insert(generator.randrange(len(target)), PARTICLE)
        made.append((" ".join(source), " ".join(target)))
    return made


def job(inputs, outputs, threads=1, **modules):
    outputs.mkdir(exist_ok=True)
    return Job(inputs, outputs, outputs, outputs, threads, 0, modules, Events(outputs / "events"))


def tokenized(folder, corpus, size=400, split=False, augment=None, weight=None):
    """Writes `start/` and `tokens/` into the folder, as for a student."""
    Corpus.at(folder, LanguagePair("en", "de")).write(corpus)
    Corpus.at(folder, LanguagePair("en", "de"), "devtest").write(pairs(40, seed=1))
    settings = vocab_settings.Settings("en", "de", 1, size, 10_000, split, normalizes=True)
    vocab.run(settings, job(folder, folder / "start"))
    (folder / "sizes.json").write_text(f"[{len(corpus)}]")
    weights = weight and [weight]
    settings = tokenize_settings.Settings("en", "de", 1, weights, augment or {}, 200, raw=True)
    tokenize.run(settings, job(folder, folder, tokenizer="mtgraph.models.tokenizers.vocabulary"))
    return folder


def aligned(folder, outputs=None, aligner="builtin", threads=1):
    """Returns the folder that holds `alignments/`."""
    given = job(folder, outputs or folder, threads, aligner=f"mtgraph.training.alignment.{aligner}")
    align.run(align_settings.Settings("en", "de", 1), given)
    return given.outputs


def linked_words(folder, outputs=None):
    """Returns for each pair a list of each target piece's word, and its source word or None."""
    corpus = TokenizedData.load(folder / "tokens").training
    alignments = Alignments.load((outputs or folder) / "alignments", corpus)
    vocabularies, found = Vocabularies.load(folder / "start"), []
    for row in range(len(corpus)):
        source, target = map(
            _word_of_each_piece, (vocabularies.src, vocabularies.trg), corpus.pair(row)
        )
        *links, end = alignments.of_pair(row)
        assert end == len(source)
        words = [None if link == UNALIGNED else source[link] for link in links]
        found.append(list(zip(target, words, strict=True)))
    return found


def share_right(linked):
    """Returns the share of the dictionary's target pieces that are linked to their source word."""
    known = set(DICTIONARY.values())
    links = [
        (t.lower(), (s or "").lower()) for pair in linked for t, s in pair if t.lower() in known
    ]
    return sum(DICTIONARY.get(source) == target for target, source in links) / len(links)


def _word_of_each_piece(vocabulary, ids):
    words = []
    for id_ in ids[:-1].tolist():
        if vocabulary.pieces_of([id_])[0].startswith("▁"):
            words.append([])
        words[-1].append(id_)
    return [vocabulary.decode(word) for word in words for _ in word]
