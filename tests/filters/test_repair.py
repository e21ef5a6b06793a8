"""Mojibake is undone, and sound text that looks like it is left alone."""

import itertools

import polars as pl
import pytest

from mtgraph.filters.repair import repair

SOUND = [
    ("pt", "A placa dizia “AMANHÃ” em vermelho."),
    ("pt", "ATÉ AMANHÃ… ou depois"),
    ("pt", "AMANHÃ…"),
    ("pt", "«MAÇÃ» e ‘IRMÃ’"),
    ("pt", "SUA IRMÃ—ELA SABE"),
    ("en", "The sign said “AMANHÃ”."),
    ("fi", "”HYVÄ”"),
    ("fi", "HYVÄ…"),
    ("sv", "TVÅ…"),
    ("da", "»PÅ«"),
    ("de", "Rohr mit Ø\u00a012 mm"),
    ("fr", "«\u00a0déjà\u00a0» et «\u00a0été\u00a0»"),
    ("en", "a 2×½ inch board"),
]


def repaired(text, language):
    return repair(pl.Series([text]), language).item()


def misread(text):
    """UTF-8 as a browser reads it for Windows-1252, which has five bytes of Latin-1."""
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in text.encode())


@pytest.mark.parametrize(("language", "text"), SOUND)
def test_sound_text_is_unchanged(language, text):
    assert repaired(text, language) == text


def test_no_capital_and_closing_quotation_mark_is_taken_for_mojibake():
    letters = "ÂÃÄÅÆÇÉÊÎÏÐÑÓÔØÙÚ"
    for letter, (opening, closing) in itertools.product(letters, ["“”", "„“", "«»", "»«", "‘’"]):
        if (letter, closing) not in [("Â", "»"), ("Â", "«")]:  # which are » and « misread
            text = f"Say {opening}AMANH{letter}{closing} now."
            assert repaired(text, "en") == text


@pytest.mark.parametrize(
    ("language", "text"),
    [
        *SOUND[:4],
        ("pt", "MEU AVÔ"),
        ("es", "INFORMACIÓN"),
        ("de", "KÖLN"),
        ("de", "Größe"),
        ("sv", "MALMÖ"),
        ("fr", "Là où il va à pied"),
        ("en", "It’s NASA®"),
        ("ru", "Привет, мир"),
        ("zh", "中文国家"),
    ],
)
def test_mojibake_is_repaired(language, text):
    assert repaired(misread(text), language) == text


def test_text_that_was_misread_twice_is_repaired():
    assert repaired(misread(misread("Größe “AMANHÃ”")), "de") == "Größe “AMANHÃ”"


def test_only_the_broken_part_of_a_text_is_repaired():
    assert repaired("“AMANHÃ” tem cafÃ©", "pt") == "“AMANHÃ” tem café"
