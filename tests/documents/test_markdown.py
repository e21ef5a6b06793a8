import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtgraph.documents import markdown
from mtgraph.documents.prose import REVIEW_MARK
from mtgraph.errors import DataError
from support.project import REPOSITORY
from support.prose import Page, adding, asked, rendered, reversing, shouting, translated

SIGNS = [
    *("", "", "", *"<*|#_`[]\\>-=!(:~&", "# ", "1. ", "- ", "<b>", "&amp;", "```", "[x] ", "\n\n"),
    *("[ref]", "[^1]", "(a)", "~~", "---", "<!--", "    "),
]


def _unmarked(source, answer):
    result, job = translated(markdown, source, answer)
    assert not job.summary.warnings
    assert result.count(REVIEW_MARK) == 1
    return result.partition(REVIEW_MARK)[0].rstrip()


def test_only_the_prose_changes():
    """Capitals mark what is to be translated."""
    expected = """\
---
title: front matter
---
# A TITLE {#anchor} #

UNDERLINED
==========

> [!NOTE]
> A *QUOTE* WITH `code`,\\
> <https://a.b> AND A [LINK](target "title").[^note]

1. [x] AN ITEM :tada:
   - ![AN IMAGE](a.png) OF $x_1 + y$ <!-- comment -->

| HEAD | `a\\|b` OR C\\|D |
|:--|--:|
| SAME | SAME | excess |

```python
code
```

    code

<details><summary>MORE &amp; <b>MORE</b></summary>
<!-- a

comment -->

PRESS <kbd>enter</kbd> IN <span translate="no">*some* app</span>, {{ name }}.
</details>

<div translate="no">

a name
</div>

[^note]: A [NOTE][label].

[label]: target 'title'"""
    source = expected.lower().replace("!note", "!NOTE")
    assert _unmarked(source, shouting) == expected


def test_a_wrapped_paragraph_is_one_text_and_is_wrapped_again():
    source = "> - A dog **runs\r\n>   fast** and\r\n>   far.\r\n"
    assert asked(markdown, source) == ["A dog <g1>runs fast</g1> and far."]
    result = _unmarked(source, lambda _: "Wort " * 9 + "<g1>rennt - 1. schnell</g1>.")
    assert result == "> - " + "Wort " * 9 + "**rennt - 1.\r\n>   schnell**."


@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        ("[Guide]", "Hilfe", "[Hilfe][Guide]"),
        ("See ![guide][].", "Siehe <g1>Hilfe</g1>.", "Siehe ![Hilfe][guide]."),
        ("See [guide].", "Siehe <g1>Guide</g1>.", "Siehe [Guide]."),
        ("See [guide].", "<g1>guide</g1>(a)", "[guide][guide]\\(a\\)"),
        ("See [a](b)", "Da!<g1>x</g1>", "Da\\![x](b)"),
        ("A _file_ name", "Ein <g1>Datei</g1>name", "Ein *Datei*name"),
        ("A **b** c", "これ<g1>「b」</g1>は", "これ<strong>「b」</strong>は"),
        ("A **b** c", "x<g1> y </g1>z", "x **y** z"),
        ("a", "---b", "\\---b"),
        ("a", "1. Mai", "1\\. Mai"),
        ("a", "# a_b * <i> a < b &lt; R&D [1]", "\\# a_b \\* \\<i> a < b \\&lt; R&D [1]"),
        ("a", "https://a.b/_c_?d&e;", None),
        ("a", "Auf https://a.b/c_/~d", "Auf https://a.b/c_/~d"),
        ("a \\$b", "$c$", "\\$c\\$"),
        ("## a", "1. C #", "## 1. C \\#"),
        ("a\n---", "b |", "b &#124;\n---"),
        ("|a|\n|-|", "b|c\\", "|b\\|c&#92;|\n|-|"),
        ("a|1\n--|--", "> b", "\\> b|1\n--|--"),
        ("- a|1\n  --|--", "b", "- b|1\n  --|--"),
        ("[a]: b\nc", '"d"', '[a]: b\n\\"d"'),
        ("- a", "[x] b", "- \\[x] b"),
    ],
)
def test_a_translation_is_spelled_so_that_the_markup_is_the_same(source, answer, expected):
    result = _unmarked(f"{source}\n\n[guide]: g", lambda _: answer)
    if expected:
        assert result == f"{expected}\n\n[guide]: g"
    else:
        assert Page(rendered(result)).prose == answer


def test_a_translation_that_no_spelling_saves_is_reported():
    source = "# 1\n\nA <!-- note --> b\n"
    result, job = translated(markdown, source, lambda _: "<x1/> c")
    assert result == source
    assert job.summary.warnings[0].startswith("file:3: left untranslated: its translation")


def test_the_mark_is_added_once_and_never_inside_code():
    once, _ = translated(markdown, "\ufeff- a", shouting)
    assert once == f"\ufeff- A\n\n{REVIEW_MARK}\n"
    assert translated(markdown, once, str.lower)[0] == once.replace("- A", "- a")
    assert translated(markdown, "a", shouting, origin="memory")[0] == "A"
    unclosed, _ = translated(markdown, "+++\nb = 1\n+++\na\n```\nb", shouting)
    assert unclosed == f"+++\nb = 1\n+++\n{REVIEW_MARK}\n\nA\n```\nb"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n\n" + "[b" * 10_001, "file:3: a paragraph has over 20,000"),
        ("a\n\n" + ">" * 500 + " b", "file:3: lists and quotes nest"),
        ("a\n\n" * 700_000, "over 2 MiB"),
        ("> # a\nb\n" * 500, r"file:\d+: too many quotes"),
    ],
    ids=range(4),
)
def test_input_past_a_limit_is_refused(source, message):
    with pytest.raises(DataError, match=message):
        asked(markdown, source)


def _shape(page):
    """Emphasis may be spelled as HTML, whose `del` is markdown-it's `s`."""
    return [
        sorted(str(item).replace("('del',)", "('s',)") for item in c.items())
        for c in page.structure
    ]


def _check(source, seed=0):
    page = Page(rendered(source))
    assert translated(markdown, source, str)[0] == source
    for model in reversing, adding(SIGNS, random.Random(seed)), shouting:
        result, job = translated(markdown, source, model)
        assert _shape(Page(rendered(result))) == _shape(page)
    assert not job.summary.failed
    loud = Page(rendered(result))
    assert loud.prose.lower() == page.prose.lower()
    return loud


_INLINE = st.lists(
    st.sampled_from(
        [
            *("dog", "a red cat", "1.", "*one*", "__two__", "***a** b*", "~~gone~~", "`a*b`"),
            *("[ref]", "[a *b*](c)", "[![a](b)][ref]", "b[^1]", "<b>bold</b>", "&amp;", "\\*"),
            *("a <!-- c -->", "<http://a.b>", "a_b", "2 < 3", "(so)", "[no link]", "é\\|"),
        ]
    ),
    min_size=1,
    max_size=5,
).map(" ".join)
_FRAMES = [
    *("{}", "{}\n{}", "{}  \n{}", "{}\\\n\t{}", "## {} ##", "{}\n{}\n===", "```\n{}\n```"),
    *(
        "| {} | a |\n|--|--|\n|{}|",
        "a {}|a\n:-|-\na {}|b",
        "<div>\n{}\n<p>{}</div>",
        "[^1]: {}\n{}",
    ),
]
_CONTAINERS = [("", ""), ("> ", "> "), ("- [ ] a\n\n  ", "  "), ("1. ", "   "), (">\t- ", ">\t  ")]


@st.composite
def _documents(draw):
    blocks = []
    for frame in draw(st.lists(st.sampled_from(_FRAMES), min_size=1, max_size=4)):
        first, further = draw(st.sampled_from(_CONTAINERS))
        block = frame.format(draw(_INLINE), draw(_INLINE))
        blocks.append(first + block.replace("\n", "\n" + further))
    text = "\n\n".join([*blocks, "[ref]: target", "[^1]: note"])
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))


@settings(max_examples=30)
@given(_documents(), st.integers())
def test_it_renders_with_the_same_structure_whatever_the_model_writes(source, seed):
    loud = _check(source, seed)
    assert not {"dog", "cat", "one", "bold", "note"} & set(loud.prose.split())


@pytest.mark.parametrize("name", ["README.md", "docs/text.md"])
def test_this_projects_manual(name):
    assert " THE " in _check((REPOSITORY / name).read_text()).prose
