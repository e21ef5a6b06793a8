"""The one reading of a message: which of its parts are no words."""

import itertools
import random
import time

import polars as pl
import pytest

from mtgraph.corpus import modifiers
from mtgraph.filters import rules
from mtgraph.text import messages
from mtgraph.text.messages import Kind, comparison

VARIABLES = {
    "printf": "%s %d %lld %zu %.2f %-10s %#x %*d %.*s %1$s %1$*2$d %'d %Id %m "
    "%<PRIu64> %[1]d %1$tY",
    "Qt": "%1 %2 %n %L1 %Ln",
    "Apple": "%@ %1$@ %#@photos@ %1$#@photos@ %arg $(PRODUCT_NAME)",
    "Android": "%1$d @string/app_name",
    "Python and .NET": "%(name)s %(x).2f {} {0} {0:.2f} {name!r} {a.b[0]} {0,-10} {0:N2}",
    "Ruby": "%{name} %<name>s #{user.name} <%=name%>",
    "i18next and Vue": "{{count}} {{-html}} {{n,number}} __count__ $t(key) @:common.ok",
    "Symfony and Laravel": "%name% %user_name% :count",
    "WebExtension": "$COUNT$ $user_name$ $1 ${x} $name",
    "Fluent": "{$n} {-brand-name} {NUMBER($n)}",
    "ICU": "{n,number} {d,date,short}",
}
ICU = "{n, plural, =0 {No <b>guest</b>} one {{g, select, f {her} other {one}} guest} "
ICU += "other {# guests}}"
FLUENT = "{ $n -> [one] One file *[other] { $n } files }"


def spans(text, *kinds):
    message = messages.read(text)
    return [span.text for span in (message.of(*kinds) if kinds else message.spans)]


def branches(text, choice):
    return {branch.key: text[branch.start : branch.end] for branch in choice.branches}


@pytest.mark.parametrize("dialect", VARIABLES)
def test_each_dialects_variables_are_found(dialect):
    variables = VARIABLES[dialect].split()
    assert spans("Take " + " and ".join(variables) + ".", Kind.VARIABLE) == variables


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%(link)sask", ["%(link)s"]),
        ("%sordner", ["%s"]),
        ("%dx%d", ["%d", "%d"]),
        ("%d%% von %s%s", ["%d", "%%", "%s", "%s"]),
        ("将%s移到%2$s中", ["%s", "%2$s"]),
        ("%%count% bitti", ["%count%"]),
        ("{{ user.name }}s { $n }", ["{{ user.name }}", "{ $n }"]),
    ],
)
def test_a_variable_may_touch_a_word_or_another_variable(text, expected):
    assert spans(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "100% sure, 100%ig and 50%-os",
        "Kiralar %25 ve %7,5 arttı",
        "It costs $40 or $5 million, says Ke$ha",
        "Invalid %-encoding",
        "%Dùng",
        'Put it between "{" and "}".',
        "a < b > c and/or 1/2",
        "Say {hello world} or don`t",
    ],
)
def test_prose_has_no_spans(text):
    assert spans(text) == []


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("请发邮件至support@example.com获取帮助。", Kind.EMAIL, "support@example.com"),
        ("メールはa.b@example.co.jpまで", Kind.EMAIL, "a.b@example.co.jp"),
        ("https://example.com/helpでご覧ください。", Kind.URL, "https://example.com/help"),
        ("ดูที่www.example.com/helpเพื่อ", Kind.URL, "www.example.com/help"),
        ("(see https://example.com/a_(b)?c=%20d).", Kind.URL, "https://example.com/a_(b)?c=%20d"),
        ("Edit /etc/shop/settings.py.", Kind.PATH, "/etc/shop/settings.py"),
        (r"Open C:\Program Files\Shop now", Kind.PATH, r"C:\Program Files\Shop"),
        ("Run `git pull --rebase` now", Kind.CODE, "`git pull --rebase`"),
        ("Copy to <branch name>", Kind.ANGLE_BRACKETS, "<branch name>"),
    ],
)
def test_a_span_ends_where_it_should(text, kind, expected):
    assert [(span.kind, span.text) for span in messages.read(text).spans] == [(kind, expected)]


def test_an_end_tag_or_an_attribute_makes_a_tag_of_a_word():
    text = '<file> <title>A</title> <ph id="1"> <br> <0>b</0>'
    assert spans(text, Kind.ANGLE_BRACKETS) == ["<file>"]
    assert spans(text, *messages.TAGS) == [
        "<title>",
        "</title>",
        '<ph id="1">',
        "<br>",
        "<0>",
        "</0>",
    ]


def test_the_branches_of_icu_are_text():
    [plural] = messages.read(ICU).choices
    [select] = plural.branches[1].choices
    assert (plural.variable, plural.type, select.type) == ("n", "plural", "select")
    assert branches(ICU, select) == {"f": "her", "other": "one"}
    assert spans(ICU, Kind.VARIABLE) == ["#"]
    assert messages.prose(ICU).split() == ["No", "guest", "her", "one", "guest", "guests"]


@pytest.mark.parametrize("space", [" ", "\n    "])
def test_the_variants_of_fluent_are_text(space):
    text = FLUENT.replace(" [", f"{space}[").replace(" *[", f"{space}*[")
    [choice] = messages.read(text).choices
    assert (choice.variable, choice.type) == ("$n", "plural")
    assert branches(text, choice) == {"one": "One file", "other": "{ $n } files"}


@pytest.mark.parametrize(
    "text", ["{n, plural, one {a} other {b}", "{n, plural, one a}", "{ $n -> [one] a [two] b }"]
)
def test_a_malformed_choice_is_no_choice(text):
    assert messages.read(text).choices == ()


PIECES = [
    *" ".join(VARIABLES.values()).split(),
    *"<>{}%$#@/\\`*_:[]()'\"&;|.,-=!1 ",
    *(ICU, FLUENT, "{n, plural, ", "other {", "{ $n -> ", " *[a] ", " [b] ", "'{'", "**", "]("),
    *("<b>", "</b>", "<i>", "</i>", '<a href="%s">', "</a>", "<br/>", "<!--", "-->", "](/a)"),
    *("https://", "www.", "mailto:", "a.org", "/usr", "C:", "&amp;", "word", "s", "é", "文", "\n"),
]


def generated(count, pieces=PIECES):
    generator = random.Random(0)
    return ["".join(generator.choices(pieces, k=generator.randint(1, 14))) for _ in range(count)]


def test_any_text_has_ordered_spans_and_nested_pairs():
    pairs = 0
    for text in generated(3000) + generated(500, ["<b>", "</b>", "<i>", "</i>", "**a", "a**", ICU]):
        found = messages.read(text).spans
        assert all(span.text and span.text == text[span.start : span.end] for span in found), text
        assert all(a.end <= b.start for a, b in itertools.pairwise(found)), text
        opened = []
        for index, span in enumerate(found):
            if span.partner is not None and span.kind is Kind.START_TAG:
                opened.append(index)
            elif span.partner is not None:
                assert (span.partner, found[span.partner].partner) == (opened.pop(), index), text
                pairs += 1
        assert not opened, text
    assert pairs > 500


def test_any_two_texts_can_be_compared_and_a_copy_loses_nothing():
    for text, other in itertools.pairwise(generated(300)):
        assert comparison.lost(text, text)[0] == 0, text
        assert not comparison.differ(text, text), text
        lost, total = comparison.lost(text, other)
        assert 0 <= lost <= total
        comparison.differ(text, other)


def test_polars_finds_the_same_prose_as_the_reader():
    common = ["%s", "%lu", "%1$d", "{name}", "{0}", "<b>", "</em>", "word", *"  '.-#:/{}5é文"]
    texts = generated(1500) + generated(3000, common)
    segments = pl.Series(texts)
    found = rules.prose(segments, segments.str.contains(messages.MARKED))
    assert found.to_list() == [messages.prose(text, "") for text in texts]


HOSTILE = [
    *"<{%$`[/@\\",
    *("<a ", '<a b="', "<b>", "</b>", "<!--", "<%=", "{{", "{% ", "${", "$t(", "%a", "%(", "__a"),
    *("a@", "a.", "/a", "a/", "www.", "http://(", "[a](", "](", "**a ", "`a'", "&a", "%1% %%1"),
    *("{n, plural, a {", "{n, plural, a {b}}", "{ $n -> *[a] ", "{ a(", "@:a.", "{a} "),
]


def seconds_to_read(piece, length):
    text = "% @ " + piece * (length // len(piece))
    start = time.process_time()
    messages.read(text)
    return time.process_time() - start


@pytest.mark.parametrize("piece", HOSTILE)
def test_the_time_is_linear_on_a_hostile_line(piece):
    """Sixteen times the text would take 256 times as long if a pattern backtracked over it."""
    short, long = seconds_to_read(piece, 1000), seconds_to_read(piece, 16_000)
    assert long < 64 * short + 0.1 or seconds_to_read(piece, 16_000) < 64 * short + 0.1


@pytest.mark.parametrize("name", ["upper", "title", "typos", "punct", "inline-noise"])
def test_a_modifier_leaves_every_span_as_it_is(name):
    texts = [
        'Ask <a href="/x" title="some more help">them</a> about %name% and `git pull now`.',
        f"Show {ICU} at https://example.com/help.",
        "Keep the {{ user name }} of __count__ people &amp;",
    ]
    pairs = [(text, text) for text in texts] * 20
    for (before, _), after in zip(pairs, modifiers.modified(pairs, name, seed=1), strict=True):
        for side in after:
            assert all(span in side for span in spans(before)), side
