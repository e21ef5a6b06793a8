"""Numbers are read by value, and compared between a source and its translation."""

import random
from decimal import Decimal

import pytest
from babel.numbers import format_compact_decimal, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from mtgraph.text import currencies, numbers
from mtgraph.text.number_agreement import compare, share_none

LANGUAGES = "en de fr es pt ru pl tr hi bn ar fa ja zh ko th my de_ch fi he".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("source", "trg", "translation"),
    [
        ("471.36 euros", "de", "471,36 Euro"),
        ("471.36 euros", "de", "471.36 Euro"),
        ("3,400,918 visits", "fr", "3\u202f400\u202f918 visites"),
        ("3,400,918 visits", "de_ch", "3’400’918 Besuche"),
        ("3,400,918 visits", "hi", "34,00,918 बार"),
        ("12,000 seats", "de", "12000 Plätze"),
        ("1,200,000 people", "de", "1,2 Millionen Menschen"),
        ("1,200,000 people", "ja", "120万人"),
        ("1.2 million people", "hi", "12 लाख लोग"),
        ("5 lakh people", "de", "500.000 Menschen"),
        ("350 million yen", "ja", "3億5000万円"),
        ("$2.8bn", "de", "2,8 Mrd. Dollar"),
        ("2 billion", "es", "2 mil millones"),
        ("5 to 10 million", "zh", "500万至1000万"),
        ("25 days", "zh", "二十五天"),
        ("2,018.5", "ar", "٢٬٠١٨٫٥"),
        ("42 and 7", "th", "๗ และ ๔๒"),
        ("at 3 pm", "de", "um 15:00 Uhr"),
        ("at 10:30", "de", "um 10.30 Uhr"),
        ("on June 5, 2019", "ja", "2019年6月5日"),
        ("on 06/05/2019", "de", "am 5.6.2019"),
        ("the 1980s", "de", "die 80er"),
        ("version 1.2.3", "de", "Version 1.2.3"),
        ("1½ cups", "de", "1,5 Tassen"),
        ("twenty-one of 30", "de", "21 von 30"),
        ("5 million people", "sw", "watu milioni 5"),
        ("5 kg", "zh", "5千克"),
    ],
)
def test_another_notation_is_no_fault(source, trg, translation):
    found = compare(source, translation, "en", trg)
    assert found.total
    assert (found.lost, found.added) == (0, 0)


@pytest.mark.parametrize(
    ("source", "trg", "translation", "lost", "added"),
    [
        ("471.36 euros", "de", "47,36 Euro", 1, 1),
        ("3,400,918 visits", "de", "3.400.98 Besuche", 1, 1),
        ("5 mg", "de", "500 mg", 1, 1),
        ("0.5 mg", "de", "5 mg", 1, 1),
        ("12,000 seats", "de", "1.200 Plätze", 1, 1),
        ("12,000 seats", "de", "12,000 Plätze", 1, 1),
        ("2 billion", "de", "2 Billionen", 1, 1),
        ("2 million", "de", "2", 1, 1),
        ("1.2 million", "ja", "12万", 1, 1),
        ("at 3 pm", "de", "um 13 Uhr", 1, 1),
        ("down to -5 degrees", "de", "bis auf 5 Grad", 1, 1),
        ("version 1.10", "de", "Version 10.1", 1, 1),
        ("12", "de", "12 12", 0, 1),
        ("12 of 12", "de", "12 von allen", 1, 0),
        ("5 mg", "de", "5 mg, 3 Mal", 0, 1),
    ],
)
def test_a_changed_lost_or_added_number_is_counted(source, trg, translation, lost, added):
    assert compare(source, translation, "en", trg)[1:] == (lost, added)


def test_a_reference_excuses_only_what_it_does_itself():
    def faults(translation):
        return compare("5 miles in 20 days", translation, "en", "de", "8 km in 20 Tagen")[1:]

    assert faults("8 km in 20 Tagen") == faults("5 Meilen in 20 Tagen") == (0, 0)
    assert faults("80 km in 20 Tagen") == (0, 1)
    assert faults("5 Meilen in Tagen") == (1, 0)


@pytest.mark.parametrize("language", LANGUAGES)
def test_what_cldr_writes_keeps_its_value_and_no_other(language):
    generator = random.Random(language)
    for _ in range(20):
        value = Decimal(generator.randrange(2, 10**9)).scaleb(-generator.randrange(4))
        written = format_decimal(value, locale=language, numbering_system="default")
        round_value = generator.randrange(21, 99) * 10 ** generator.randrange(3, 9)
        compact = format_compact_decimal(
            round_value, format_type="long", locale=language, fraction_digits=1
        )
        for number, text in [(value, written), (round_value, compact)]:
            assert not compare(f"{number:,}", text, "en", language).share_wrong, text
            assert not share_none(f"{number:,}", text, "en", language), text
            assert compare(f"{number * 10:,}", text, "en", language).lost == 1, text
            assert compare(f"{number:,}", f"{text} ({text})", "en", language).added == 1, text


@settings(derandomize=True)
@given(
    st.lists(st.sampled_from([*"0123.,:' -½٣٫万千億\u00a0", "000", " million", " pm", "9" * 30])),
    st.sampled_from([None, "en", "de", "zh", "sw", "qaa"]),
)
def test_any_text_is_read_in_order_and_agrees_with_itself(pieces, language):
    text = "".join(pieces)
    found = numbers.read(text, language)
    assert all(number.text == text[number.start : number.end] for number in found)
    assert [number.start for number in found] == sorted(number.start for number in found)
    assert not compare(text, text, language, language).share_wrong
    assert not share_none(text, text, language, language)


@pytest.mark.parametrize(
    ("source", "trg", "translation", "differs"),
    [
        ("$40", "de", "40 Euro", True),
        ("40 pounds", "fr", "40 €", True),
        ("USD 2 million", "de", "2 Millionen Euro", True),
        ("€1,500", "ja", "1500ドル", True),
        ("$40", "ru", "40 рублей", True),
        ("€40", "de", "40 Euro", False),
        ("$40", "de", "40 US-Dollar", False),
        ("$40", "es", "40 pesos", False),
        ("$40 (€35)", "de", "35 Euro (40 Dollar)", False),
        ("$40", "de", "35 Euro", False),
        ("¥500", "zh", "500日元", False),
    ],
)
def test_an_amount_keeps_its_currency(source, trg, translation, differs):
    assert currencies.differ(source, translation, "en", trg) == differs
