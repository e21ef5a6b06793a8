"""The measures of lost placeholders and addresses, and what may be compared with them."""

import dataclasses

import pytest

from mtgraph.errors import DataError
from mtgraph.metrics import gate, measuring
from mtgraph.metrics.measured import Measured
from mtgraph.metrics.measures import base

FILES = "{n, plural, =0 {No file} one {# file} other {# files}}"


def measured(source, reference, translation):
    return measuring.measure([translation], base.TestSet("de", [[reference]], [source]), ["chrf"])


@pytest.mark.parametrize(
    ("source", "sound", "faulty"),
    [
        ("%n files were copied.", "%n Dateien wurden kopiert.", "Dateien wurden kopiert."),
        ("Welcome, %name%!", "Willkommen, %name%!", "Willkommen, %Name%!"),
        ("You have __count__ tasks.", "__count__ Aufgaben.", "__Anzahl__ Aufgaben."),
        ("Delete %#@photos@ now?", "%#@photos@ jetzt löschen?", "Fotos jetzt löschen?"),
        ("%(link)sask%(end)s", "%(link)sfragen%(end)s", "fragen%(end)s"),
        ("The %s folder", "Der %sordner", "Der Ordner"),
        ("%s has %d", "%2$d hat %1$s", "%d hat %s"),
        ("%1$s to %2$s", "Nach %2$s %1$s", "%1$s nach %1$s"),
        ("%.*s has %d", "%3$d hat %2$.*1$s", "%2$d hat %3$.*1$s"),
        ("%d bytes", "%'d Bytes", "%s Bytes"),
        ("On %B %d at %l", "Am %d. %B um %l", "Am %d. um %l"),
        ("%1 of %2", "%2: %1", "%1 von 2"),
        ("At {level}%", "%{level} dolu", "%{seviye} dolu"),
        ("Hi, $USER$", "Hallo, $user$", "Hallo, $USER"),
        ("<b>Stop</b> it", "Bitte <b>anhalten</b>", "</b>Bitte<b> anhalten"),
        ('<a href="/a" title="Help">x</a>', '<a href="/a" title="Rat">x</a>', '<a href="/b">x</a>'),
        ("Copy %s to <file>", "%s nach <Datei>", "Nach <file>"),
        (FILES, "{n, plural, =0 {Keine} one {Eine} other {# Dateien}}", "{Datei} {Dateien}"),
        (FILES, "{n, plural, =0 {Brak} few {# pliki} other {{n} pliku}}", FILES.replace("#", "")),
        (
            "{g, select, f {She} other {He}}",
            "{g, select, f {Sie} other {Er}}",
            "{g, select, w {Sie} other {Er}}",
        ),
        (
            "{ $n -> [one] { $n } a *[other] { $n } b }",
            "{ $n -> [one] Ein *[other] {$n} }",
            "{ $n }",
        ),
        ("%count% apple|%count% apples", "Ein Apfel|%count% Äpfel", "Ein Apfel|Äpfel"),
    ],
)
def test_a_placeholder_is_lost_only_if_it_no_longer_works(source, sound, faulty):
    """The reference is the source, so that it excuses nothing."""
    scores = [measured(source, source, t).score("lost-placeholders") for t in (sound, faulty)]
    assert scores == [0, 100]


@pytest.mark.parametrize(
    ("source", "sound", "faulty"),
    [
        ("See https://a.org/help.", "https://a.org/helpをご覧ください。", "https://a.org/ヘルプ"),
        ("Write to help@a.org.", "请发邮件至help@a.org获取帮助。", "请发邮件至hilfe@a.org。"),
        ("See [this](https://a.org/b).", "Siehe [dies](https://a.org/b).", "Siehe [dies](a)."),
    ],
)
def test_an_address_ends_where_the_words_begin(source, sound, faulty):
    assert [measured(source, source, t).score("lost-urls") for t in (sound, faulty)] == [0, 100]


def test_the_gate_refuses_a_measure_whose_signature_has_changed(tmp_path):
    now = measured("Hi %n", "Hallo %n", "Hallo")
    signatures = {
        "lost-placeholders": "behaviour:1",
        "chrf": now.signatures["chrf"].partition("version:")[0] + "version:2.0.0",
    }
    dataclasses.replace(now, signatures=now.signatures | signatures).save(tmp_path)
    trials = [gate.Trial("set", now, Measured.load(tmp_path))]

    assert gate.decide("model", trials, {"chrf": 0, "empty": 0}, 0.05).passed
    with pytest.raises(DataError, match=r"behaviour:1 for the baseline .* lost-placeholders:2"):
        gate.decide("model", trials, {"lost-placeholders": 0}, 0.05)
