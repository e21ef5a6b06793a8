"""What must be carried over comes back, whatever the model makes of it."""

import random
import re
from collections import Counter

import pytest

from mtgraph.inference import masking
from mtgraph.inference.translator import Translator
from mtgraph.models.formats.description import Description
from mtgraph.models.tokenizers.slots import SLOT, SLOTS
from mtgraph.text import messages, number_agreement
from mtgraph.text.messages import Kind

GERMAN = dict(
    entry.split(":")
    for entry in (
        *("Delete:Lösche", "the:die", "page:Seite", "pages:Seiten", "Open:Öffne", "and:und"),
        *("selected:gewählte", "Click:Klicke", "here:hier", "now:jetzt", "Save:Sichern"),
        *("Exit:Beenden", "costs:kostet", "million:Millionen"),
    )
)
MESSAGES = 60
WORDS = ["Delete", "the", "page", "pages", "selected", "here", "now", "and"]
IN_PROSE = ["SENDER_ADDRESS", "--force", "main.py", "\t", "|", SLOTS[3]]  # these are no spans
LITERALS = [
    *("%s", "%d", "%1$s", "%(name)s", "%n", "%count%", "%#@photos@", "%@", "{0}", "{}", "{{ a }}"),
    *("${id}", "$COUNT$", "$count", ":count", "__count__", "{ -brand }", "&amp;", "\\n", "<br>"),
    *('<x id="2"/>', "`git  pull`", "https://a.test/x?id=42", "me@a.test", "/etc/a/b.py"),
    *("<code>the page</code>", *IN_PROSE),
]
NUMBERS = ["42", "7", "1,299.50", "12,000", "4.2.1", "0.5", "1.2 million", "48213"]
PAIRS = [("<b>", "</b>"), ('<a href="/x. Y">', "</a>"), ("<0>", "</0>"), ("<p>", "</p>")]


class Characters:
    """A tokenizer whose tokens are characters."""

    src = trg = property(lambda self: self)

    def encode(self, texts):
        return [[*map(ord, text), 0] for text in texts]

    def decode(self, ids):
        return "".join(map(chr, filter(None, ids))).strip()


def translate(model, lines, trg="de", masking=2, src="en"):
    tokens = Characters()

    def search(sources):
        return [tokens.encode([model(tokens.decode(ids))]) for ids in sources]

    described = Description(src, trg, 2, "native", masking=masking)
    return Translator(tokens, search, described).translate(lines)


def word_for_word(text):
    """Like a model that was trained on sentences, this drops all but the first."""
    first = re.split(r"(?<=[.?])\s+(?=[A-Z])", text)[0]
    return re.sub("[A-Za-z]+", lambda word: GERMAN.get(word[0], word[0]), first)


def without_slots(text):
    return " ".join(SLOT.sub(" ", word_for_word(text)).split()).replace(" .", ".")


def erratic(generator):
    junk = [*SLOTS[:6], *"{}#<>'%", "24", "%s", "</b>", "http://b.test", "mal", "Millionen"]

    def model(text):
        tokens = re.findall(r"\w+|.", word_for_word(text))
        for _ in range(generator.choice([0, 1, 1, 2, 6])):
            at = generator.randrange(len(tokens) + 1)
            match generator.randrange(5):
                case 0:
                    del tokens[at : at + generator.choice([1, 1, 99])]
                case 1:
                    tokens.insert(at, generator.choice(junk))
                case 2:
                    tokens[at:at] = tokens[at : at + 3]
                case 3:
                    tokens = tokens[at:] + tokens[:at]
                case _:
                    tokens = [token for token in tokens if not SLOT.match(token)]
        return "".join(tokens)

    return model


def message(generator, depth=0):
    pieces = [generator.choice(WORDS)]
    for _ in range(generator.randrange(7 - 2 * depth)):
        match generator.randrange(7 if depth < 2 else 4):
            case 0 | 1:
                pieces.append(generator.choice(LITERALS))
            case 2:
                pieces.append(generator.choice(NUMBERS))
            case 3:
                pieces.append("page. Open")
            case 4 | 5:
                pieces.append(message(generator, depth + 1).join(generator.choice(PAIRS)))
            case _:
                one, other = (message(generator, depth + 1) for _ in range(2))
                pieces.append(f"{{n, plural, one {{# {one}}} other {{{other}}}}}")
        pieces += generator.sample(WORDS, generator.choice([1, 1, 2]))
    return " ".join(pieces)


def outline(text):
    """Each span with the tags around it, and whether each pair holds words."""
    found, opened, spans = Counter(), [], messages.read(text).spans
    for span in spans:
        if span.kind is Kind.END_TAG:
            opened.pop()
        found[span.text, *opened] += 1
        if span.kind is Kind.START_TAG:
            opened.append(span.text)
            assert re.search(r"[^\W\d]", messages.prose(text[span.end : spans[span.partner].start]))
    return found


def positional(text):
    return [
        span.text for span in messages.read(text).spans if span.text in ("%s", "%d", "%@", "{}")
    ]


@pytest.mark.parametrize("trg", ["de", "zh"])
def test_generated_messages_keep_everything_with_an_erratic_model(trg):
    generator = random.Random(trg)
    sources = [message(generator) for _ in range(MESSAGES)]
    results = translate(erratic(generator), sources, trg)
    for source, result in zip(sources, results, strict=True):
        assert outline(result) == outline(source), (source, result)
        for literal in IN_PROSE:
            assert result.count(literal) == source.count(literal), (source, result)
        prose = messages.prose(source), messages.prose(result)
        assert not number_agreement.compare(*prose, "en", trg).lost, (source, result)
        assert result.count("48213") == source.count("48213"), (source, result)
        if "plural" not in source:
            assert positional(result) == positional(source), (source, result)


def test_a_model_that_copies_gives_generated_messages_back_unchanged():
    generator = random.Random(1)
    quotes = ["{}", "Open '{} %s'", 'Open "{} café"', "({}.)"]
    sources = [generator.choice(quotes).format(message(generator, 1)) for _ in range(MESSAGES)]
    assert translate(str, sources, "en") == sources


@pytest.mark.parametrize("model", [word_for_word, without_slots])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("  Delete the page.  Open the page. ", "  Lösche die Seite. Öffne die Seite. "),
        ("\ufeffOpen\tSave\r", "Öffne\tSichern"),
        (" \t", ""),
        ("Open the page\n\nSave\n", "Öffne die Seite\n\nSichern\n"),
        ("## Open %s", "## Öffne %s"),
        ("&Save the page", "&Sichern die Seite"),
        ("E&xit", "&Beenden"),
        ("Delete the <b>selected</b> page?", "Lösche die <b>gewählte</b> Seite?"),
        ("Open <b>the <i>page</i></b> now", "Öffne <b>die <i>Seite</i></b> jetzt"),
        ("<b>Delete the page. Open it.</b> Save", "<b>Lösche die Seite. Öffne it.</b> Sichern"),
        ("Click <a>here. Open</a> it", "Klicke <a>hier. Öffne</a> it"),
        ("Click [here](https://a.test/x) **now**.", "Klicke [hier](https://a.test/x) **jetzt**."),
        ("Open <selected page>", "Öffne <gewählte Seite>"),
        ("Open `a. B`. Save", "Öffne `a. B`. Sichern"),
        (
            "Delete {n, plural, one {the page} other {# pages}}",
            "Lösche {n, plural, one {die Seite} other {# Seiten}}",
        ),
        ("12,000", "12.000"),
        ("1,299.50 / 3.11 / 10.100.200.250", "1.299,50 / 3.11 / 10.100.200.250"),
        ("Open *the page* and ~~Save~~", "Öffne *die Seite* und ~~Sichern~~"),
        ("Save &amp; Exit&nbsp;now", "Sichern &amp; Beenden&nbsp;jetzt"),
        ("{0} Save|]1,Inf[ Delete %count% pages", "{0} Sichern|]1,Inf[ Lösche %count% Seiten"),
        ("Open caf&eacute;", "Öffne café"),
    ],
)
def test_the_translation_is_the_same_whether_the_model_knows_slots_or_not(model, source, expected):
    assert translate(model, [source]) == [expected]


@pytest.mark.parametrize("part", ['<a href="%s">page</a>', "`%s`", "<code>%s</code>"])
def test_an_argument_within_a_tag_or_code_keeps_its_place_among_the_others(part):
    def backwards(text):
        return " ".join(reversed(text.split()))

    [result] = translate(backwards, [f"Open {part} and %d"])
    assert result.index(part) < result.index("%d")


def test_bbcode_keeps_its_order():
    assert translate(lambda text: text[::-1], ["[b]ab[/b] cd"]) == ["[b]ba[/b] dc"]


def test_a_pair_around_the_wrong_words_is_moved():
    def model(text):
        return re.sub(f"die ({SLOT.pattern})gewählte(.)", r"\1die\2 gewählte", word_for_word(text))

    source = "Delete the <b>selected</b> page"
    assert translate(model, [source]) == ["Lösche die <b>gewählte</b> Seite"]


def test_a_pair_that_takes_in_a_further_word_is_narrowed():
    def model(text):
        return re.sub(f"({SLOT.pattern}) Seite", r" Seite\1", word_for_word(text))

    assert translate(model, ["Open the <b>selected</b> page"]) == [
        "Öffne die <b>gewählte</b> Seite"
    ]


def test_a_word_that_is_doubled_when_alone_does_not_widen_its_pair():
    def model(text):
        return "Gewählte gewählt" if text == "selected" else without_slots(text)

    source = "Open the <b>selected</b> page"
    assert translate(model, [source]) == ["Öffne die <b>gewählte</b> Seite"]


def test_a_pair_around_the_words_of_its_neighbour_is_translated_alone():
    def model(text):
        first, second = SLOTS[:2]
        answers = {"selected": "gewählte", f"Delete the {first} page": f"Die {first} Seite löschen"}
        return answers.get(text, f"Die {first}Seite{second} löschen")

    source = "Delete the <0>selected</0> page"
    assert translate(model, [source]) == ["Die <0>gewählte</0> Seite löschen"]


def test_a_pair_stays_around_a_word_that_means_something_else_alone():
    def model(text):
        return "Bank" if text == "bank" else word_for_word(text).replace("bank", "Ufer")

    assert translate(model, ["Open the <b>bank</b> now"]) == ["Öffne die <b>Ufer</b> jetzt"]


@pytest.mark.parametrize(
    "literal",
    [
        *("CloudSync", "getUserName", "UTF-8", "IPv6", "Ctrl+S", "#ff00aa", "@alice", "©", "👩‍🔬"),
        *("+1 (555) 010-9999", "$40", "40 EUR", "-5 °C", "50%", "3:30", "2024-01-31", "٤٢"),
        *("ABC-1234", "-v", "core.editor", "src/main.c", ".gitignore", "*.tmp", "userName", "0x1F"),
        *("v2.0.1-rc1", "1920x1080", "fe80::1", "KEY=value", "<https://a.test>", "[[name]]"),
        *("<code>Delete page</code>", '<span translate="no">the <b>page</b></span>'),
    ],
)
def test_what_a_model_cannot_copy_is_asked_for_again_behind_a_slot(literal):
    def model(text):
        known = (word for word in text.split() if word in GERMAN or SLOT.fullmatch(word))
        return word_for_word(" ".join(known))

    assert translate(model, [f"Open {literal} now"]) == [f"Öffne {literal} jetzt"]


def test_a_price_keeps_its_currency_under_any_name():
    def model(name):
        return lambda text: word_for_word(text).replace("$40", f"40 {name}")

    assert translate(model("Dollar"), ["costs $40"]) == ["kostet 40 Dollar"]
    assert translate(model("Euro"), ["costs $40"]) == ["kostet $40"]


def test_digits_for_a_number_in_words_stay_and_made_up_ones_go():
    def model(text):
        return (
            word_for_word(text).replace("ninety", "90").replace(f"{SLOTS[0]} S", f"7 {SLOTS[0]} S")
        )

    assert translate(model, ["5 pages and ninety"]) == ["5 Seiten und 90"]


def test_the_model_may_write_a_number_its_own_way():
    assert translate(lambda _: "kostet 1.200,50", ["costs 1,200.50"]) == ["kostet 1.200,50"]
    assert translate(lambda _: "花费120万", ["costs 1.2 million"], "zh") == ["花费120万"]


def test_a_wrong_number_is_asked_for_again_behind_a_slot():
    def model(text):
        return word_for_word(text).replace("42", "24")

    assert translate(model, ["Delete 42 pages", "costs 1,200"]) == [
        "Lösche 42 Seiten",
        "kostet 1.200",
    ]


def test_a_wrong_scale_word_gives_way_to_digits():
    def model(text):
        return word_for_word(text).replace("Millionen", "Milliarden")

    assert translate(model, ["costs 1.2 million now"]) == ["kostet 1200000 jetzt"]


def test_a_variable_does_not_merge_with_a_word():
    assert translate(lambda _: f"{SLOTS[0]}mal", ["$count times", "%s times"]) == [
        "$count mal",
        "%smal",
    ]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("trg", "expected"), [("zh", "好。好。"), ("th", "好。 好。")])
def test_sentences_are_joined_as_the_target_language_does(version, trg, expected):
    assert translate(lambda _: "好。", ["It is good. It is fine."], trg, version) == [expected]


def test_a_sentence_that_is_dropped_for_want_of_a_full_stop_is_translated_alone():
    def forgetful(text):
        return word_for_word(re.split(" (?=The )", text)[0])

    line = "Open the page now The page costs the pages"
    assert translate(forgetful, [line]) == [word_for_word(line)]
    assert translate(lambda text: f"({text})", [line]) == [f"({line})"]


def test_the_answer_of_an_old_model_is_not_repaired():
    def model(text):
        return word_for_word(text).replace("%n ", "").replace("42", "24")

    lines = ["Delete 42 pages", "Delete %n pages"]
    assert translate(model, lines, masking=1) == ["Lösche 24 Seiten", "Lösche Seiten"]
    assert translate(model, lines) == ["Lösche 42 Seiten", "Lösche %n Seiten"]


def test_an_old_model_sees_what_it_was_trained_on():
    seen = []
    line = 'Mail me@a.test <a title="A. B">42</a> for %n. Open it.'
    translate(lambda text: seen.append(text) or text, [line], masking=1)
    assert seen == [f"Mail me@a.test {SLOTS[0]}42{SLOTS[1]} for %n.", "Open it."]


def test_more_than_the_slots_and_deep_nesting_come_back():
    long_pair = "now <b>" + "page " * 150 + "now</b>" + " page" * 150
    lines = [long_pair, "page {0} " * 40 + "now", "<b>page " * 500 + "now" + "</b>" * 500]
    assert translate(word_for_word, lines) == [word_for_word(line) for line in lines]


def test_a_target_gets_the_slots_of_its_source():
    first, second, third = SLOTS[:3]
    pair = '<a title="x">Move</a> %(a)s &amp; 5', '%(a)s und 5 <a title="y">bewegen</a>'
    assert list(masking.mask_pairs([pair])) == [
        (f"{first}Move{second} {third} &amp; 5", f"{third} und 5 {first}bewegen{second}")
    ]
