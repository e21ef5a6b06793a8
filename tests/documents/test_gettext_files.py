import codecs
import shutil
import subprocess

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtgraph.documents import format_strings
from mtgraph.documents.base import NotForModelError
from mtgraph.errors import DataError
from support.catalogues import Translator, polish, translated

HEADER = r"""msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

"""
TEMPLATE = r"""# SOME DESCRIPTIVE TITLE.
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: shop 1\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#, c-format
msgid "%d file"
msgid_plural "%d files"
msgstr[0] ""
msgstr[1] ""

#, python-format
msgid "One file is new"
msgid_plural "%(count)s files are new"
msgstr[0] ""
msgstr[1] ""
"""
BEFORE = r"""# A translator's note
#. A developer's note
#: shop.py:1
#, python-format
#| msgid "Hi"
msgid "Open %s\n"
msgstr ""

#, fuzzy
msgid   "Close"
msgstr "Zu"
   "machen"

#, fuzzy
#~ msgid "Gone"
#~ msgstr ""

msgid "Save"
msgstr ""

msgid "translator-credits"
msgstr ""
"""
AFTER = r"""# A translator's note
# mtgraph: machine translation
#. A developer's note
#: shop.py:1
#, fuzzy, python-format
#| msgid "Hi"
msgid "Open %s\n"
msgstr "Öffne %s\n"

#, fuzzy
msgid   "Close"
msgstr "Zu"
   "machen"

#, fuzzy
#~ msgid "Gone"
#~ msgstr ""

# mtgraph: from the translation memory
msgid "Save"
msgstr "Sichern"

msgid "translator-credits"
msgstr ""
"""


def msgfmt(text):
    if not shutil.which("msgfmt"):
        pytest.skip("gettext is not installed")
    command = ["msgfmt", "-c", "--use-fuzzy", "-o", "-", "-"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=False)


@pytest.mark.parametrize(
    ("encoding", "charset", "newline"),
    [("utf-8", "UTF-8", "\n"), ("utf-8-sig", "UTF-8", "\r\n"), ("latin-1", "ISO-8859-1", "\n")],
)
def test_only_what_is_empty_changes(encoding, charset, newline):
    def saved(body):
        return (HEADER.replace("UTF-8", charset) + body).replace("\n", newline).encode(encoding)

    model = Translator(lambda t: t.replace("Open", "Öffne").strip(), remembered={"Save": "Sichern"})
    output, summary = translated("de.po", saved(BEFORE), model)
    assert output == saved(AFTER).removeprefix(codecs.BOM_UTF8)  # which msgfmt refuses
    assert (summary.memory, summary.machine, summary.kept, summary.warnings) == (1, 1, 2, [])
    assert translated("de.po", output, model)[0] == output


def test_each_polish_form_is_translated_with_a_number_that_takes_it():
    output, _ = translated("shop.pot", TEMPLATE, Translator(polish, "pl"))
    files, new = polib.pofile(output)
    assert list(files.msgstr_plural.values()) == ["%d plik", "%d pliki", "%d plików"]
    assert new.msgstr_plural[0] == "One file is new"
    assert new.msgstr_plural[2] == "%(count)s plików are new"


def test_a_form_that_also_serves_21_has_the_number():
    output, _ = translated("shop.pot", TEMPLATE, Translator(trg="ru"))
    assert polib.pofile(output)[1].msgstr_plural[0] == "%(count)s files are new"


def test_a_number_that_is_spelt_out_leaves_the_plain_translation():
    model = Translator(lambda text: text.replace("2", "dwa"), "pl")
    assert polib.pofile(translated("a.pot", TEMPLATE, model)[0])[0].msgstr_plural[1] == "%d files"


@pytest.mark.parametrize(
    ("language", "name", "forms"),
    [
        *[(code, code, n) for code, n in {"de": 2, "pl": 3, "ru": 3, "ar": 6, "ja": 1}.items()],
        ("zh_hant", "zh_TW", 1),
        ("sr_latn", "sr@latin", 3),
    ],
)
def test_a_template_becomes_a_catalogue_that_compiles(language, name, forms):
    output, _ = translated("shop.pot", TEMPLATE, Translator(trg=language))
    catalogue = polib.pofile(output)
    assert catalogue.metadata["Language"] == name
    assert not catalogue.metadata_is_fuzzy
    assert [len(entry.msgstr_plural) for entry in catalogue] == [forms, forms]
    assert msgfmt(output).returncode == 0


def test_a_header_is_added_to_a_file_without_one():
    output, _ = translated("shop.po", 'msgid "Café"\nmsgstr ""')
    assert polib.pofile(output).metadata["Language"] == "de"
    assert msgfmt(output).returncode == 0


@pytest.mark.parametrize(
    ("flag", "source", "broken"),
    [
        ("c-format", "%s has %d", "%d hat %s"),
        ("c-format", "%s has %d", "%s hat %2$d"),
        ("c-format", "%d percent", "%d %"),
        ("python-format", "%(n)d percent", "%(n)d % davon"),
        ("python-format", "%s and %s", "%2$s und %1$s"),
        ("python-brace-format", "Hello, {name}", "Hallo, {name} {"),
    ],
)
def test_what_msgfmt_rejects_is_not_written(flag, source, broken):
    entry = f'{HEADER}#, {flag}\nmsgid "{source}"\nmsgstr "'
    assert msgfmt(f'{entry}{broken}"\n').returncode
    output, summary = translated("de.po", f'{entry}"\n', Translator(lambda _: broken))
    assert output == f'{entry}"\n'
    assert (summary.failed, summary.machine) == (1, 0)
    assert summary.warnings[0].startswith("de.po:8: left untranslated: ")


def test_numbered_arguments_may_be_reordered():
    assert format_strings.fault("%s has %d", "%2$d hat %1$s", {"c-format"}) is None


def test_a_letter_that_the_encoding_lacks_is_reported():
    content = (HEADER.replace("UTF-8", "ISO-8859-1") + 'msgid "A"\nmsgstr ""\n').encode()
    output, summary = translated("de.po", content, Translator(lambda _: "„A“"))
    assert output == content
    assert "msgconv" in summary.warnings[0]


def test_long_strings_are_wrapped_unless_the_file_does_not_wrap():
    long = "many words " * 12 + "end"
    unwrapped, _ = translated("de.po", f'{HEADER}msgid "{long}"\nmsgstr ""\n')
    assert unwrapped.endswith(f'msgstr "{long}"\n')
    wrapped, _ = translated("de.po", f'{HEADER}msgid "A"\nmsgstr ""\n', Translator(lambda _: long))
    assert max(map(len, wrapped.splitlines())) == 79


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("a.po", HEADER.replace(": de", ": fr")),
        ("fr/LC_MESSAGES/django.po", HEADER.replace(": de", ": ")),
    ],
)
def test_another_language_is_refused(name, header):
    with pytest.raises(NotForModelError, match="target language is fr, but the model translates"):
        translated(name, header + BEFORE)


@pytest.mark.parametrize(
    "body", ['msgid "A\nmsgstr ""\n', 'msgid "A"\nmsgid "B"\nmsgstr ""\n', "<<<<<<< HEAD\n"]
)
def test_a_malformed_entry_is_refused_with_its_line(body):
    with pytest.raises(DataError, match=r"^de\.po:7: "):
        translated("de.po", HEADER + body)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text('ab é"\\\n\t#', max_size=120).filter(str.strip), min_size=1, unique=True))
def test_a_copy_of_any_message_reads_back_the_same(sources):
    catalogue = polib.POFile()
    catalogue.extend(polib.POEntry(msgid=source) for source in sources)
    output, _ = translated("a.pot", str(catalogue))
    assert [entry.msgstr for entry in polib.pofile(output)] == sources


@pytest.mark.parametrize("language", ["de", "fr", "ru", "ja", "ar"])
@pytest.mark.parametrize(
    ("flag", "singular", "plural"),
    [
        ("c-format", "One file", "%d files"),
        ("python-format", "One file", "%d files"),
        ("python-format", "%(name)s is new", "%(count)d files are new"),
        ("python-brace-format", "One file", "{count} files"),
    ],
)
def test_a_singular_with_other_variables_than_its_plural_compiles(language, flag, singular, plural):
    entry = f'#, {flag}\nmsgid "{singular}"\nmsgid_plural "{plural}"\nmsgstr[0] ""\n'
    output, summary = translated("a.pot", entry, Translator(trg=language))
    assert summary.machine == 1
    assert msgfmt(output).returncode == 0


def test_a_copied_template_does_not_keep_the_rule_of_english():
    copy = TEMPLATE.replace("INTEGER", "2").replace("EXPRESSION", "n != 1")
    output, _ = translated("pl.po", copy, Translator(trg="pl"))
    assert len(polib.pofile(output)[0].msgstr_plural) == 3


def test_french_zero_and_one_are_translated_with_the_number_one():
    model = Translator(lambda text: text.replace("1 files", "1 fichier"), "fr")
    output, _ = translated("a.pot", TEMPLATE, model)
    assert polib.pofile(output)[1].msgstr_plural[0] == "%(count)s fichier are new"
