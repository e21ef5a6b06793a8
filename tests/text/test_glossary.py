"""Which terms a source has, and whether a translation has them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.text.glossary import Glossary

TERMS = {
    "car": "Wagen",
    "account": "Konto",
    "user account": "Benutzerkonto",
    "account settings page": "Kontoseite",
    "directory": "Verzeichnis",
    "log in": "anmelden",
    "IT": "EDV",
    "Apple": "Apple",
    "Invoice": "Rechnung",
    "C++": "C++",
}


def found(text, src="en", trg="de", terms=TERMS):
    glossary = Glossary(src, trg, terms.items())
    return [(term.text, term.translation) for term in glossary.find_in_message(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Take care of the card, Oscar.", []),
        ("Two cars, the car's door", [("cars", "Wagen"), ("car", "Wagen")]),
        ("All directories", [("directories", "Verzeichnis")]),
        ("Your user accounts", [("user accounts", "Benutzerkonto")]),
        ("The user account settings page", [("account settings page", "Kontoseite")]),
        ("Log in, or log-in", [("Log in", "Anmelden"), ("log-in", "anmelden")]),
        ("It is it that IT wants", [("IT", "EDV")]),
        ("An apple from Apple", [("Apple", "Apple")]),
        ("The invoice, THE CAR", [("invoice", "Rechnung"), ("CAR", "WAGEN")]),
        ("C and C++", [("C++", "C++")]),
        ("{car} %(car)s `car` <code>car</code> <a title='car'>x</a> https://a.test/car", []),
        ("car.txt car_id --car user.account #car car=1 a/car/b.c", []),
        ("user <b>account</b>", [("account", "Konto")]),
    ],
)
def test_terms_are_whole_words_in_prose(text, expected):
    assert found(text) == expected


def test_other_languages_have_their_own_boundaries_endings_and_capitals():
    assert found("打开用户账户设置", "zh", "en", {"账户": "a", "用户账户": "b"}) == [
        ("用户账户", "b")
    ]
    assert found("Appleの製品", "ja", "en", {"Apple": "Apple"}) == [("Apple", "Apple")]
    assert found("कमाल कम", "hi", "en", {"कम": "less"}) == [("कम", "less")]
    assert found("нет папки", "ru", "en", {"папка": "folder"}) == [("папки", "folder")]
    assert found("wir essen das Essen", "de", "en", {"Essen": "meal"}) == [("Essen", "meal")]
    assert found("an invoice", "en", "fr", {"Invoice": "Facture"}) == [("invoice", "facture")]


@pytest.mark.parametrize(
    ("trg", "term", "translation", "is_there"),
    [
        ("de", "Konto", "zwei Konten", True),
        ("de", "Baum", "unter Bäumen", True),
        ("de", "Datei", "der Dateiname", True),
        ("de", "Konto", "das Bankkonto", True),
        ("de", "rundes Leder", "mit rundem Leder", True),
        ("de", "rundes Leder", "Leder, rundes", False),
        ("de", "Datei", "die Daten", False),
        ("de", "Hund", "Hundert", False),
        ("de", "Konto", "siehe {Konto}", False),
        ("de", "Node.js", "mit Node.js", True),
        ("ru", "папка", "в папке", True),
        ("fi", "tiedosto", "tiedostossa", True),
        ("fr", "journal", "les journaux", True),
        ("ja", "口座", "銀行口座を開く", True),
    ],
)
def test_an_inflected_term_counts_as_present(trg, term, translation, is_there):
    glossary = Glossary("en", trg, [("thing", term)])
    assert glossary.count_lost("a thing", translation) == (not is_there, 1)


def test_the_first_translation_is_given_and_any_is_accepted():
    glossary = Glossary("en", "de", [("file", "Datei"), ("file", "Feile"), ("Word", "Word")])
    assert [term.translation for term in glossary.find("a file")] == ["Datei"]
    assert glossary.count_lost("a file in Word", "eine Feile in Word") == (0, 2)
    assert glossary.count_lost("a file in Word", "eine Akte in word") == (2, 2)


@given(
    st.lists(st.text("abAB -.'é犬", max_size=6), max_size=6), st.text("abAB -.'é犬s", max_size=30)
)
def test_terms_never_overlap_and_their_own_translations_have_them(terms, text):
    glossary = Glossary("en", "de", zip(terms, reversed(terms), strict=True))
    position = 0
    for term in glossary.find(text):
        assert position <= term.start < term.end
        assert term.text == text[term.start : term.end]
        assert not glossary.lost([term], term.translation)
        position = term.end
