"""Lines are split into sentences, and translations are joined as their language does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.text import sentences


def split(text, language):
    return sentences.cut(text, sentences.starts(text, language))


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Smith paid 3.5 dollars. |He left!  |Really?"),
        ("en", 'She said: "It is late. |We must go." |Then she left.'),
        ("en", '"Stop!" he said. |(It was late.) |Nobody did.'),
        ("en", "He has a 5\" disk. |It is 6\" long. |It's the boys' disk."),
        ("en", "Edit os.Path in a.test/x?Y=1 now."),
        ("en", "😀 Café. |Open it."),
        ("en", "Ms. Li paid approx. 5 EUR for 2 kg. |See e.g. The Times. |no file. |try again."),
        ("en", "Open 'café'"),
        ("de", "Im 19. Jahrhundert fiel sein 3. Tor. |Er wurde 3. |Es kam der 2000. |Gut."),
        ("no", "Målet kom kl. 05.00 i 25. minutt. |Det var bra."),
        ("ru", "Это 3 млрд. евро у Св. Мартина. |Он сказал «да»"),
        ("ja", "「必要ない。」と彼は答えた。|そうです。"),
        ("zh", '他说"好。"|她说"是。"'),
        ("de", "Am 3. Mai kam z. B. Anna. |„Gut.“ |Sie ging."),
        ("fr", "« Il est tard. » |Elle part."),
        ("zh_hant", "國王買馬。|“好！”|「走吧。」"),
        ("hi", "यह घर है। |वह पेड़ है।"),
        ("ar", "هل هو هنا؟ |نعم."),
        ("ss", "Sawubona mngani. |Unjani?"),
    ],
)
def test_sentences_are_found(language, marked):
    assert split(marked.replace("|", ""), language) == marked.split("|")


@given(st.lists(st.sampled_from([*".!?。 \n\"'()«»…😀é\0", "Word", "a"])).map("".join) | st.text())
def test_no_character_is_lost_and_no_sentence_is_empty(text):
    found = split(text, "en")
    assert "".join(found) == text
    assert all(found) or not text


@pytest.mark.parametrize(
    ("language", "texts", "as_sentences", "as_parts"),
    [
        ("de", ["Ja. ", "", "Nein."], "Ja. Nein.", "Ja. Nein."),
        ("zh", ["好。", "是。"], "好。是。", "好。是。"),
        ("ja", ["はい Git", "Hub です"], "はい Git Hub です", "はい Git Hub です"),
        ("th", ["แมว", "หมา"], "แมว หมา", "แมวหมา"),
        ("ko", ["네.", "아니요."], "네. 아니요.", "네. 아니요."),
    ],
)
def test_joining_follows_the_language(language, texts, as_sentences, as_parts):
    assert sentences.join_sentences(texts, language) == as_sentences
    assert sentences.join_parts(texts, language) == as_parts
