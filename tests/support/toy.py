"""A small made-up English-German corpus that a model can learn in seconds."""

import itertools
import random

from support import guides

WHO = {
    "The teacher": "Der Lehrer",
    "My sister": "Meine Schwester",
    "A farmer": "Ein Bauer",
    "Our neighbour": "Unser Nachbar",
    "The child": "Das Kind",
    "Your doctor": "Deine Ärztin",
    "This baker": "Dieser Bäcker",
    "The king": "Der König",
}
DOES = {
    "paints": "malt",
    "buys": "kauft",
    "sees": "sieht",
    "carries": "trägt",
    "finds": "findet",
    "sells": "verkauft",
    "washes": "wäscht",
}
WHAT = {
    "the green boat": "das grüne Boot",
    "an old chair": "einen alten Stuhl",
    "two apples": "zwei Äpfel",
    "the heavy door": "die schwere Tür",
    "some flowers": "einige Blumen",
    "a white horse": "ein weißes Pferd",
    "many books": "viele Bücher",
}
WHERE = {
    "in the garden": "im Garten",
    "behind the house": "hinter dem Haus",
    "at the market": "auf dem Markt",
    "near the river": "am Fluss",
    "under a tree": "unter einem Baum",
    "with great joy": "mit großer Freude",
}


def pairs(count, start=0):
    """Distinct pairs, always in the same order."""
    everything = list(itertools.product(WHO, DOES, WHAT, WHERE))
    random.Random(0).shuffle(everything)
    assert start + count <= len(everything)
    return [
        (f"{who} {does} {what} {where}.", f"{WHO[who]} {DOES[does]} {WHAT[what]} {WHERE[where]}.")
        for who, does, what, where in everything[start : start + count]
    ]


def misalign(pairs, share):
    """Pass the targets of a share of the pairs along. Returns all pairs, and the spoilt ones."""
    chosen = random.Random(0).sample(range(len(pairs)), int(share * len(pairs)))
    mixed = list(pairs)
    for index, donor in zip(chosen, chosen[1:] + chosen[:1], strict=True):
        mixed[index] = (pairs[index][0], pairs[donor][1])
    return mixed, {mixed[index] for index in chosen} - set(pairs)


def write_files_of_the_guides(folder):
    english, german = zip(*pairs(200, 600), strict=True)
    edits = [(s, t, t.replace(" am ", " an dem ")) for s, t in pairs(300, 800) if " am " in t]
    texts = english[:100], german[100:]
    guides.write_files(folder, pairs(600), *texts, edits, pairs(40, 1100), ["Sell {count} books."])
