import codecs
import random
import sysconfig
from pathlib import Path

import langcodes
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtgraph.documents import html
from mtgraph.documents.prose import REVIEW_MARK
from mtgraph.errors import DataError
from support.prose import Page, adding, asked, reversing, shouting, translated

SIGNS = ["", "", "<", "<b>", "</p>", "<!--", "&", "&amp;", "<script>", ">", "<x99/>", "</g99>"]


@pytest.mark.parametrize(
    ("source", "texts"),
    [
        ('<p>A <a href="x" title="a > b">red\n  dog</a> runs.</p>', ["A <g1>red dog</g1> runs."]),
        ("Caf&eacute; &amp; <code>a <i>b</i></code> &lt;3", ["Café & <x1/> <3"]),
        ("<ul><li>One<li>Two<ul><li>Three</ul></ul><p>Four<p>Five", "One Two Three Four Five"),
        ("<nav><a href=a>Home</a> | <a href=b>About</a></nav>", "Home About"),
        ("<h1><i class=icon></i> Title<a href=#t>¶</a><!-- c --></h1>", "Title"),
        ("One<br>two <b>three<br>four</b>", "One two three four"),
        ("<title>A &amp; <b></title><textarea>no</textarea><pre>no</pre>", ["A & <b>"]),
        ("<script>a<b; '<p>no</p>'</script><style>p{}</style><!-- <p>no -->yes", "yes"),
        ("<script><!-- w('<script>no</script>no') --></script>yes", "yes"),
        ("An <svg><title>no</title><path/></svg> icon", ["An <x1/> icon"]),
        ("Ask <b class='a notranslate'>no</b> now", ["Ask <x1/> now"]),
        ("<div translate=NO>no <p>no <i translate=yes>yes</i> no</div>again", "yes again"),
        ("Use <b translate=no>no <i translate>yes</i></b> now", "Use yes now"),
        ("<p translate=no>no<p>yes<li translate=no>no<ul><li>no</ul>no<li>too", "yes too"),
        ("<table><tr translate=no><td>no<td>no<tr><td translate=no>no<td>yes</table>", "yes"),
        ("<tr><td translate=no>no<td>yes<tr><td>too", "yes too"),
        (
            "<dl><dt translate=no>no<dd>yes</dl><select><option translate=no>no<option>too",
            "yes too",
        ),
        ("<head translate=no><title>no</title><body>yes", "yes"),
        ("<p><code>no</p>yes", "yes"),
        ("<pre translate=yes>one\n  two</pre>", "one two"),
        ("{% if a > b %}Hello, {{ a|b:'<' }}!{% endif %}", ["Hello, <x1/>!"]),
        ("Type &lt;g1&gt; <b>now</b>", ["Type <g1> <g2>now</g2>"]),
        ("<?xml version='1.0'?><script src='a'/><p>yes<![CDATA[ a > no ]]></p>", "yes"),
        ("yes <a href='never closed>no", "yes"),
        (f"a&#{'9' * 5000};", ["a\ufffd"]),
        ("<p>12 – 3</p>", []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_model_gets_the_prose_and_nothing_else(source, texts):
    assert html.parse(source).texts == (texts.split() if isinstance(texts, str) else texts)


def test_tags_follow_their_words_and_the_rest_stays():
    parsed = html.parse("<P CLASS=a>\n  A <A href='?a&b'>red</A> <code>dog</code>.\n<P>B")
    filled = parsed.filled(["Un <x2/> <g1>rouge</g1> & <b>.", "B"])
    assert filled == (
        "<P CLASS=a>\n  Un <code>dog</code> <A href='?a&b'>rouge</A> &amp; &lt;b&gt;.\n<P>B"
    )


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "a b c",
        "<g1>a <g2>b</g1></g2>",
        "<g1>a</g1> <g2>b</g2>",
        "</g1>a <g2>b</g2><g1>",
        "<g1>a <g2></g2></g1>",
        "<g1>a <g2>b</g2> <g2>b</g2></g1>",
    ],
)
def test_a_translation_that_spoils_the_tags_is_reported_and_not_used(answer):
    source = "<!doctype html>\n<p>See <a>the <b>dog</b></a>."
    result, job = translated(html, source, lambda _: answer)
    assert result == source
    assert (job.summary.failed, job.summary.machine) == (1, 0)
    assert job.summary.warnings[0].startswith("file:2: left untranslated: the model")


def test_a_page_is_labelled_and_marked_once():
    page = '<!DOCTYPE html>\r\n<html lang="en-GB">\r\n<meta charset=utf-8>\r\n<p lang="en">a'
    result, _ = translated(html, page, shouting, trg="zh_hant")
    assert result == (
        '<!DOCTYPE html>\r\n<html lang="zh-Hant-x-mtfrom-en">\r\n<meta charset=utf-8>\r\n'
        f'{REVIEW_MARK}\r\n<p lang="en">A'
    )
    assert langcodes.tag_is_valid("zh-Hant-x-mtfrom-en")
    again, _ = translated(html, result, str.lower, src="zh_hant", trg="fr")
    assert again.count(REVIEW_MARK) == 1
    assert 'lang="fr-x-mtfrom-zh-Hant"' in again


def test_what_is_not_marked_or_relabelled():
    assert translated(html, "<p lang=en>a</p>", shouting)[0] == "<p lang=en>A</p>"
    assert translated(html, "<html lang=fr>a", shouting)[0] == f"<html lang=fr>{REVIEW_MARK}A"
    assert translated(html, "<html lang=en>a", shouting, origin="memory")[0] == "<html lang=de>A"


@pytest.mark.parametrize(
    ("head", "encoding", "word", "written"),
    [
        ("<meta charset=ISO-8859-1>", "cp1252", "“café”", "ü&#26085;"),
        (
            "<!-- <meta charset=koi8-r> --><META HTTP-EQUIV=content-type "
            "CONTENT='text/html; charset=Shift_JIS'>",
            "cp932",
            "本",
            "&#252;日",
        ),
        ("<?xml version='1.0' encoding='koi8-r'?>", "koi8-r", "да", "&#252;&#26085;"),
        ("\ufeff<meta charset=latin1>", "utf-16-be", "café", "ü日"),
        ("\ufeff<meta charset=latin1>", "utf-8", "café", "ü日"),
        ("<meta charset=utf-16>", "utf-8", "café", "ü日"),
    ],
)
def test_the_declared_encoding_is_read_and_written(head, encoding, word, written):
    result, job = translated(html, f"{head}<p>{word}".encode(encoding), lambda _: "ü日")
    assert job.translator.asked == [word]
    assert result == f"{head}<p>{written}".encode(encoding)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<p>a\n<p>caf\xe9", "file:2: .*UTF-8"),
        (b"<meta charset=rot13>a", "unknown encoding 'rot13'"),
        ("<p>a".encode("utf-16-le"), "file:1: it has NUL"),
        (codecs.BOM_UTF8 + b"\n\n<p>" + b"a " * 10_001, "file:3: a paragraph has over 20,000"),
        (b" " * (16 * 2**20 + 1), "over 16 MiB"),
    ],
    ids=range(5),
)
def test_what_cannot_be_read_is_refused(content, message):
    with pytest.raises(DataError, match=message):
        asked(html, content)


def test_space_that_is_spelled_as_a_reference_still_parts_words():
    assert html.parse("a&#32;<b>b").filled(["x", "y"]) == "x <b>y"


def test_deep_nesting_needs_no_recursion():
    assert html.parse("<div><b>" * 5000 + "deep" + "</b></div>" * 5000).texts == ["deep"]


def _element(tags, content):
    attribute = st.sampled_from(
        ["", "", " translate=no", ' translate="yes"', " class=notranslate", " title='a > <b>'"]
    )
    return st.builds(
        lambda tag, attribute, inside: f"<{tag}{attribute}>{''.join(inside)}</{tag}>",
        st.sampled_from(tags),
        attribute,
        st.lists(content, max_size=4),
    )


_LEAVES = st.sampled_from(
    [
        *("dog", " a red cat ", "\n", ". ", "&amp;", "&eacute;t", " < ", "&lt;b&gt;", "<br>"),
        *("<img src=a>", "<!-- <p>note -->", "<script>a<b</script>", "<a href=b>link</a>"),
    ]
)
_INLINE = st.recursive(
    _LEAVES, lambda own: _element(["b", "span", "code", "my-tag"], own), max_leaves=6
)
_UNCLOSED = st.builds(
    lambda frame, first, second: frame.format(first, second),
    st.sampled_from(
        [
            "<p translate=no>{}<p>{}<hr>",
            "<ul><li translate=no><p>{}<li>{}</ul>",
            "<table><tr translate=no><td>{}<tr><th>{}</table>",
            "<dl><dt>{}<dd translate=no>{}</dl>",
        ]
    ),
    _INLINE,
    _INLINE,
)
_BLOCKS = st.recursive(
    _INLINE | _UNCLOSED | _element(["p", "h1", "pre"], _INLINE),
    lambda own: _element(["div", "blockquote"], own),
    max_leaves=6,
)


def _check(source, seed=0):
    page = Page(source)
    assert translated(html, source, str)[0] == source
    for model in shouting, reversing, adding(SIGNS, random.Random(seed)):
        result, job = translated(html, source, model)
        assert Page(result).structure == page.structure
        assert not job.summary.failed
    loud = Page(translated(html, source, shouting)[0])
    assert loud.prose.lower() == page.prose.lower()
    return loud


@settings(max_examples=40)
@given(st.lists(_BLOCKS, max_size=4).map("".join), st.integers())
def test_a_browser_finds_the_same_structure_whatever_the_model_writes(source, seed):
    loud = _check(source, seed)
    assert loud.prose == shouting(loud.prose)


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"<>/='\" a-!?&", "<!--", "-->", "<br ", "<img", "word"])))
def test_broken_markup_is_cut_where_a_browser_cuts_it(parts):
    source = "".join(parts)
    result, _ = translated(html, source, shouting)
    assert Page(result).structure == Page(source).structure
    assert Page(result).prose.lower() == Page(source).prose.lower()


def test_the_pages_that_come_with_matplotlib():
    packages = Path(sysconfig.get_path("purelib"))
    paths = sorted((packages / "matplotlib").rglob("*.html"))
    pages = [_check(path.read_text()) for path in paths]
    assert "MPL" in "".join(page.prose for page in pages)
