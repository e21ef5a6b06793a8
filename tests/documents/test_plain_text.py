import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.documents import plain_text
from mtgraph.documents.base import NotForModelError
from mtgraph.errors import DataError
from support.prose import asked, shouting, translated

PARAGRAPH = (
    "A brown dog runs along the beach with a stick in its mouth, while two children build a castle "
    "of sand. Their father is asleep under a striped umbrella, and nobody watches the tide."
)


@pytest.mark.parametrize("width", [45, 60, 72, 80, 100, 120])
@pytest.mark.parametrize(
    ("first", "further"), [("", ""), ("    ", ""), (" 1. ", "    "), ("> ", "> ")]
)
def test_a_wrapped_paragraph_is_one_text_and_is_wrapped_as_before(width, first, further):
    wrapped = textwrap.fill(PARAGRAPH, width, initial_indent=first, subsequent_indent=further)
    source = f"Title\n=====\n{wrapped}\n\nThe end\n"
    result, job = translated(plain_text, source, shouting)
    assert job.translator.asked == ["Title", PARAGRAPH, "The end"]
    assert result == source.upper()


@pytest.mark.parametrize(
    "lines",
    [
        [
            "A man in an orange hat is staring at something in the street.",
            "A terrier is running on green grass in front of a white fence",
            "People are fixing the roof of a house on a very sunny day.",
            "A girl in a karate uniform breaks a stick with a front kick.",
        ],
        ["apples", "ripe pears", "a very long line about plums and other fruit", "figs", "dates"],
        ["Dear Ann,", "thank you", "Bob"],
    ],
)
def test_lines_that_are_not_wrapped_are_translated_one_by_one(lines):
    assert asked(plain_text, "\n".join(lines)) == lines


def test_lines_of_a_language_without_spaces_are_joined_without_one():
    line = "一只棕色的狗叼着棍子在海滩上奔跑而两个孩子正在用沙子堆一座很大的"
    assert asked(plain_text, f"{line}\n城堡。", src="zh") == [f"{line}城堡。"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_the_layout_and_the_encoding_stay(encoding):
    source = "\ufeff\r\n\t- one  \r\n\r\n \f\n  2) two\tthree    4\rlast"
    result, job = translated(plain_text, source.encode(encoding), lambda text: f" {text}\nü ")
    assert result.decode(encoding) == re.sub("([a-z]+)", r"\1 ü", source)
    assert job.summary.machine == 4


def test_a_line_without_a_translation_stays_and_is_reported():
    result, job = translated(plain_text, "a\nb\n", {"a": "x", "b": ""}.get)
    assert result == "x\nb\n"
    assert job.summary.warnings == ["file:2: left untranslated: the model gave no text"]


def test_what_is_refused():
    with pytest.raises(NotForModelError):
        asked(plain_text, "numpy", name="docs/requirements-dev.txt")
    with pytest.raises(DataError, match="file:2: a paragraph has over 20,000"):
        asked(plain_text, "a\n" + "b " * 10_001)


_PARTS = ["\n", "\n", "\r\n", " ", "\t", "- ", "word ", ".", "\u2028", "é", PARAGRAPH[:61]]


@given(st.lists(st.sampled_from(_PARTS), max_size=30).map("".join))
def test_every_word_is_translated_and_every_blank_line_stays(source):
    assert translated(plain_text, source, str)[0] == source
    result, _ = translated(plain_text, source, shouting)
    assert result.split() == shouting(source).split()
    blank_lines = re.compile(r"(?m)^\s*$").findall
    assert blank_lines(result) == blank_lines(source)
