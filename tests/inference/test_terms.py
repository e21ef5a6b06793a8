"""A glossary's terms reach the translation, whatever the model does."""

import random
import re

import pytest

from mtgraph.inference.translator import Translator
from mtgraph.models.formats.description import Description
from mtgraph.models.tokenizers.slots import SLOT, SLOTS
from mtgraph.text.glossary import Glossary

TERMS = [("dog", "Köter"), ("red car", "Flitzer"), ("CloudSync", "Wolke"), ("3D view", "Raumbild")]
GLOSSARY = Glossary("en", "de", TERMS)
ANNOTATION = re.compile("([{}{}{}]) [^{}]+. [^{}]+.".format(*SLOTS[-5:]))


class Characters:
    src = trg = property(lambda self: self)

    def encode(self, texts):
        return [[*map(ord, text), 0] for text in texts]

    def decode(self, ids):
        return "".join(map(chr, filter(None, ids))).strip()


def translate(model, lines, glossary=GLOSSARY, masking=2, follows_terms=False):
    """Return the translations, and all that the model was asked."""
    tokens, asked = Characters(), []

    def search(sources):
        asked.extend(texts := list(map(tokens.decode, sources)))
        return [tokens.encode([model(text)]) for text in texts]

    described = Description("en", "de", 4, "native", masking=masking, follows_terms=follows_terms)
    return Translator(tokens, search, described, glossary).translate(lines), asked


def unaware(text):
    return text.replace("dog", "Hund").replace("sees", "sieht")


def following(text):
    return unaware(ANNOTATION.sub(r" \1n", text))


@pytest.mark.parametrize("masking", [1, 2])
def test_any_model_gets_the_term_as_it_is_written(masking):
    lines = ["He sees the dogs.", "He sees {dog}.", "Use CloudSync, and the 3D view."]
    found, _ = translate(unaware, lines, masking=masking)
    assert found == ["He sieht the Köter.", "He sieht {dog}.", "Use Wolke, and the Raumbild."]


def test_a_trained_model_is_told_the_term_and_may_inflect_it():
    found, asked = translate(following, ["He sees <b>two dogs</b>."], follows_terms=True)
    assert found == ["He sieht <b>two Kötern</b>."]
    assert any("two{0} dogs{3} Köter{4}".format(*SLOTS[-5:]) in text for text in asked)


def test_an_ending_may_replace_letters_and_a_fourth_term_takes_a_slot():
    def model(text):
        return ANNOTATION.sub(rf" \1{SLOTS[-1]}er", text)

    glossary = Glossary("en", "de", zip("abcd", ["Alte", "Neue", "Rote", "Gute"], strict=True))
    found, _ = translate(model, ["See a, b, c, d"], glossary, follows_terms=True)
    assert found == ["See Alter, Neuer, Roter, Gute"]


def test_a_term_that_a_trained_model_loses_goes_through_a_slot():
    def careless(text):
        return unaware(ANNOTATION.sub(" Tier", text))

    found, asked = translate(careless, ["He sees a dog."], follows_terms=True)
    assert found == ["He sieht a Köter."]
    assert asked[-1] == f"He sees a {SLOTS[0]}."


def test_a_model_that_is_upset_by_slots_has_its_own_word_replaced():
    def padding(text):
        if SLOT.search(text):
            return f"Unsinn {text}"
        return "Ein Hund." if text == "dog" else unaware(text).replace("A ", "Ein ")

    found, _ = translate(padding, ["A dog sees a cat.", "A dog sees a dog."])
    assert found == ["Ein Köter sieht a cat.", "Ein Köter sieht a Köter."]


def test_a_text_keeps_its_line_end_and_gets_no_broken_character():
    found, _ = translate(lambda text: f"\ufffd{text}", ["One.\r\nTwo.\r\n"])
    assert found == ["One.\r\nTwo.\r\n"]


def test_a_models_own_form_is_kept_and_other_lines_are_untouched():
    lines = ["He sees dogs.", "No term."]
    found, asked = translate(lambda text: text.replace("dogs", "Kötern"), lines, follows_terms=True)
    assert (found, asked) == (["He sees Kötern.", "No term."], lines)


@pytest.mark.parametrize("follows_terms", [False, True])
def test_no_model_can_lose_a_term(follows_terms):
    generator = random.Random(1)
    pieces = ["the", "sees", "dog", "dogs", "red car", "3D view", "CloudSync", "42", "%s", "{a}"]
    pieces += ["<b>a dog</b>", "now.", "{n, plural, one {# red car} other {# red cars}}"]

    def erratic(text):
        words = [word for word in following(text).split() if generator.random() < 0.7]
        generator.shuffle(words)
        return generator.choice([" ", " ", ""]).join([*words, generator.choice(["7", *SLOTS])])

    lines = [" ".join(generator.choices(pieces, k=generator.choice([2, 6, 30]))) for _ in range(80)]
    found, _ = translate(erratic, lines, follows_terms=follows_terms)
    for line, translation in zip(lines, found, strict=True):
        assert GLOSSARY.count_lost(line, translation)[0] == 0, (line, translation)
        assert not SLOT.search(translation)
