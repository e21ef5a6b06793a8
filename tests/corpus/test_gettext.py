"""gettext catalogues give the pairs that gettext itself would use."""

import contextlib
import shutil
import subprocess
from collections import Counter

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.corpus.formats import gettext
from mtgraph.corpus.formats.base import OtherLanguagesError
from mtgraph.errors import DataError
from mtgraph.text import languages
from support.bilingual import read

ENTRY = 'msgid "The window is closed."\nmsgstr "Zu."\n'
PAIR = ("The window is closed.", "Zu.")
POLISH = "nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);"
ARABIC = "nplurals=6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5;"  # noqa: E501


def header(language="de", plural_forms="", charset="UTF-8"):
    return (
        f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n"Plural-Forms: {plural_forms}\\n"\n'
        f'"Content-Type: text/plain; charset={charset}\\n"\n\n'
    )


@pytest.mark.parametrize(
    ("label", "language"),
    [
        ("sr@latin", "sr-Latn"),
        ("sr_RS.UTF-8@latin", "sr-Latn"),
        ("uz@cyrillic", "uz-Cyrl"),
        ("ca-valencia", "ca"),
        ("ca@valencia", "ca-valencia"),
        ("de_DE@euro", "de"),
        ("de@formal", "de"),
        ("zh-CHT", "zh-Hant"),
    ],
)
def test_a_header_may_have_a_modifier_or_a_variant(tmp_path, label, language):
    found = read(gettext, tmp_path / "a.po", header(label) + ENTRY, ("en", language))
    assert found == ([PAIR], {})


def test_a_variant_is_preferred_only_where_it_is_asked_for():
    tags = ["ca-ES", "ca@valencia"]
    assert [languages.choose(language, tags) for language in ("ca", "ca_valencia")] == tags
    assert languages.distance("de_1901", "de-1996") is None


@pytest.mark.parametrize(
    ("folder", "label", "language", "other"),
    [
        ("sr@latin", "sr", "sr-Latn", "sr"),
        ("ta", "en_ZA", "ta", "de"),
        ("wa", "Walloon", "wa", "de"),
        ("fr", "", "fr", "de"),
        ("de", "fr", "fr", "de"),
    ],
)
def test_the_folder_makes_up_for_a_careless_header(tmp_path, folder, label, language, other):
    path = tmp_path / folder / "LC_MESSAGES/a.po"
    assert read(gettext, path, header(label) + ENTRY, ("en", language)) == ([PAIR], {})
    with pytest.raises(OtherLanguagesError):
        read(gettext, path, languages=("en", other))


def test_an_english_catalogue_is_not_taken_for_a_translation_into_english(tmp_path):
    british = header("en_GB") + 'msgid "Choose the color"\nmsgstr "Choose the colour"'
    with pytest.raises(OtherLanguagesError, match="en to en_gb"):
        read(gettext, tmp_path / "a.po", british)
    pairs, _ = read(gettext, tmp_path / "a.po", british, ("en-GB", "en"))
    assert pairs == [("Choose the colour", "Choose the color")]
    from_german = header("en") + 'msgid "Farbe wählen"\nmsgstr "Choose the colour"'
    pairs, _ = read(gettext, tmp_path / "a.po", from_german)
    assert pairs == [("Choose the colour", "Farbe wählen")]


@pytest.mark.parametrize(
    ("rule", "count", "originals"),
    [
        (POLISH, 3, "one many many"),
        (POLISH, 4, "one many many many"),
        (ARABIC, 6, "many one many many many many"),
        ("nplurals=2; plural=n>1;", 2, "one many"),
        ("nplurals=2; plural=n==1 ? 1 : 0;", 2, "many one"),
        ("nplurals=1; plural=0;", 1, "many"),
        ("nplurals=INTEGER; plural=EXPRESSION;", 2, "one many"),
        (ARABIC, 2, ""),
        ("nplurals=3; plural=n/0;", 3, ""),
    ],
)
def test_each_plural_form_is_paired_by_the_rule(tmp_path, rule, count, originals):
    entry = 'msgid "one"\nmsgid_plural "many"\n'
    entry += "".join(f'msgstr[{form}] "form {form}"\n' for form in range(count))
    pairs, skipped = read(gettext, tmp_path / "a.po", header("de", rule) + entry)
    assert pairs == [(text, f"form {form}") for form, text in enumerate(originals.split())]
    assert skipped == ({} if originals else {"no-plural-rule": 1})


def test_two_languages_are_paired_with_all_their_plural_forms(tmp_path):
    plural = 'msgid "file"\nmsgid_plural "files"\nmsgstr[0] "{}"\nmsgstr[1] "{}"\n'
    polish = header("pl", POLISH) + plural.format("plik", "pliki") + 'msgstr[2] "plików"'
    (tmp_path / "pl.po").write_text(polish, encoding="utf-8")
    (tmp_path / "de.po").write_text(header() + ENTRY + plural.format("Datei", "Dateien"))
    catalogues = [gettext.load(tmp_path / name, None) for name in ("pl.po", "de.po")]
    pairs = list(gettext.paired(*catalogues, skipped := Counter()))
    assert pairs == [("plik", "Datei"), ("pliki", "Dateien"), ("plików", "Dateien")]
    assert skipped == {"one-side-missing": 1}


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('#, c-format, fuzzy\nmsgid "a"\nmsgstr "b"', "fuzzy"),
        ('#,fuzzy\n#~ msgid "a"\n#~ msgstr "b"', "obsolete"),
        ('msgid "a"\nmsgstr ""', "untranslated"),
        ('msgid "a"\nmsgstr "an "inner" quote"', "malformed"),
        ('msgid "a"\nmsgstr ""\n"first"\n"unclosed', "malformed"),
        ('msgid "a"', "malformed"),
        ('msgid "a"\n<<<<<<< HEAD\nmsgstr "b"\n=======\nmsgstr "c"\n>>>>>>> other', "malformed"),
        ('msgid "a"\nmsgid_plural "b"\nmsgstr[1] "c"', "malformed"),
        ("a stray line", "malformed"),
    ],
)
def test_a_bad_entry_costs_only_itself(tmp_path, entry, cause):
    content = f"{header()}{ENTRY}\n{entry}\n\n#checked in spring\n{ENTRY}"
    assert read(gettext, tmp_path / "a.po", content) == ([PAIR, PAIR], {cause: 1})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n<html>\n</html>", r"a\.po:2: not a gettext catalogue"),
        ('msgid ""\nmsgstr ""\n"Language: fr\n\n' + ENTRY, r"a\.po:3: the header"),
    ],
)
def test_what_is_no_catalogue_is_refused(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        read(gettext, tmp_path / "a.po", content)


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs GNU gettext's msgfmt")
@pytest.mark.parametrize("byte_order", ["big", "little"])
def test_a_catalogue_reads_alike_before_and_after_msgfmt(tmp_path, byte_order):
    content = header(charset="ISO-8859-1") + (
        '#no space\nmsgctxt "menu" msgid"Size" msgstr "Gr\\366" "ße\\t\\"\\\\n"\n'
        '#, c-format\nmsgid "%<PRIuMAX> bytes of %d"\nmsgstr "%<PRIuMAX> Bytes von %Id"\n'
    )
    pairs = [("Size", 'Größe\t"\\n'), ("%<PRIuMAX> bytes of %d", "%<PRIuMAX> Bytes von %Id")]
    assert read(gettext, tmp_path / "a.po", content.encode("latin-1")) == (pairs, {})
    command = ["msgfmt", f"--endianness={byte_order}", "a.po", "-o", "a.mo"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert read(gettext, tmp_path / "a.mo") == (pairs, {})


TEXT = st.text('ab #"\\\n\té語', min_size=1, max_size=90)


def written_by_polib(translations):
    catalogue = polib.POFile(wrapwidth=20)
    catalogue.metadata = {"Language": "de", "Content-Type": "text/plain; charset=UTF-8"}
    catalogue.extend(polib.POEntry(msgid=src, msgstr=trg) for src, trg in translations.items())
    return catalogue


@given(st.dictionaries(TEXT, TEXT, min_size=1, max_size=4))
def test_what_another_library_writes_is_read_back(tmp_path_factory, translations):
    path = tmp_path_factory.getbasetemp() / "catalogue"
    catalogue = written_by_polib(translations)
    for content in (str(catalogue), catalogue.to_binary()):
        pairs, skipped = read(gettext, path, content)
        assert (dict(pairs), skipped) == (translations, {})


@given(st.data())
def test_a_damaged_compiled_catalogue_never_crashes(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "damaged.mo"
    content = bytearray(written_by_polib({"a": "b", "c": "d"}).to_binary())
    place = st.integers(4, len(content) - 2)
    with pytest.raises(DataError, match="damaged or cut off"):
        read(gettext, path, content[: data.draw(place)])
    content[data.draw(place)] = data.draw(st.integers(0, 255))
    with contextlib.suppress(DataError):
        assert len(read(gettext, path, content)[0]) <= 3
