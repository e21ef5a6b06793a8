import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.inference.chatter import judged

ENGLISH, GERMAN = "A brown dog runs over the meadow.", "Ein brauner Hund läuft über die Wiese."
LABELS = ["English", "German", "Deutsch"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (" \n", "empty"),
        (f"Here is the translation: {GERMAN}", "chatter"),
        (f"Sure! Here you go: {GERMAN}", "chatter"),
        (f"Hier ist die Übersetzung: {GERMAN}", "chatter"),
        (f"German: {GERMAN}", "chatter"),
        (f"Deutsch: {GERMAN}", "chatter"),
        (f'The sentence translates to "{GERMAN}"', "chatter"),
        (f"{GERMAN} (Note: informal)", "chatter"),
        (f"{GERMAN} (wörtlich übersetzt)", "chatter"),
        (f"{GERMAN} Hope this helps!", "chatter"),
        (f"{GERMAN}\n\nTranslation:\n\n{ENGLISH}", "chatter"),
        (f"{GERMAN}\u2028Oder so.", "chatter"),
        (f"**{GERMAN}**", "chatter"),
        (f"{GERMAN}<|im_end|>", "chatter"),
        (GERMAN * 4, "chatter"),
        (f"<think>A dog.</think>{GERMAN}", "reasoning"),
        (f"A dog, then.\n</think>\n{GERMAN}", "reasoning"),
        ("I'm sorry, but I can't help with that.", "refusal"),
        ("I cannot do that.", "refusal"),
        ("As an AI language model, I do not know.", "refusal"),
        ("Es tut mir leid, das kann ich nicht übersetzen.", "refusal"),
        ("Please provide the text to translate.", "refusal"),
    ],
)
def test_what_is_no_bare_translation_is_dropped(reply, reason):
    assert judged(reply, ENGLISH, "de", LABELS) == ("", reason)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (f"Translation: {ENGLISH}", "chatter"),
        ('The German word for "a dog" translates to "ein Hund."', "chatter"),
        ("I'm sorry, but I can't assist with that.", "refusal"),
        ("I cannot translate this text.", "refusal"),
    ],
)
def test_and_so_it_is_in_english(reply, reason):
    assert judged(reply, GERMAN, "en", LABELS) == ("", reason)


@pytest.mark.parametrize(
    ("source", "reply", "trg"),
    [
        ("Tut mir leid, ich kann dir nicht helfen.", "I'm sorry, I can't help you.", "en"),
        ("Das kann ich nicht übersetzen.", "I cannot translate that.", "en"),
        ("Here is the translation: a dog.", "Hier ist die Übersetzung: ein Hund.", "de"),
        ("Hinweis: Es regnet.", "Note: It is raining.", "en"),
        ('He sang "I Can\'t Dance".', "Er sang „I Can't Dance“.", "de"),
        ('He said "no".', "Er sagte: „Nein“.", "de"),
        ("'Stop'", "„Halt“", "de"),
        ("Use **bold** and <think>.", "Nimm **fett** und <think>.", "de"),
        ("今天天气很好。", "The weather is really very nice today.", "en"),
    ],
)
def test_what_the_source_accounts_for_is_kept(source, reply, trg):
    assert judged(reply, source, trg, LABELS) == (reply, None)


@pytest.mark.parametrize("form", ["\n{} \n", '"{}"', "<think>\n\n</think>\n\n{}"])
def test_mere_wrapping_is_taken_off(form):
    assert judged(form.format(GERMAN), ENGLISH, "de", LABELS) == (GERMAN, None)


@given(st.text(st.sampled_from('ab :"(\n\r\x85\u2028')), st.text(st.sampled_from('ab :"(')))
def test_a_kept_reply_is_one_line(reply, source):
    translation, reason = judged(reply, source, "de", LABELS)
    assert len(translation.splitlines()) == (0 if reason else 1)
