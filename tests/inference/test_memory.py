"""Exact matches from a translation memory."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.config.settings.base import LanguagePair
from mtgraph.errors import MtgraphError
from mtgraph.executors.loose_files import read_memory
from mtgraph.inference.memory import Memory
from support.project import Project


def memory_of(*pairs):
    memory = Memory()
    for pair in pairs:
        memory.add(*pair)
    return memory


@pytest.mark.parametrize(
    ("source", "translation", "text", "expected"),
    [
        ("Save", "Sichern", " Save\n", " Sichern\n"),
        ("Save", "Sichern", "save", None),
        ("Save", "Sichern", "Save.", None),
        ("Café  open", "Café offen", "Cafe\u0301 open", "Café offen"),
        ("Delete %(a)s?", "%(a)s löschen?", "Delete {name}?", "{name} löschen?"),
        ("{a} follows {b}", "{b} vor {a}", "{x} follows {y}", "{y} vor {x}"),
        ("{a} follows {b}", "{b} vor {a}", "%s follows %d", None),  # These count by their order.
        ("%s of %s", "%s von %s", "{n} of {all}", "{n} von {all}"),
        ("See <b>it</b>", "Sieh <b>es</b>", 'See <a href="x">it</a>', 'Sieh <a href="x">es</a>'),
        ("See <b>it</b>", "Sieh <b>es</b>", "See {a}it{b}", None),
        ("%d file", "Eine Datei", "%d file", "Eine Datei"),
        ("%d file", "Eine Datei", "{count} file", None),
        ("2 files", "2 Dateien", "3 files", None),
        ("One\ntwo", "Eins\nzwei", "One two", None),
    ],
)
def test_only_an_exact_match_is_taken_but_for_its_placeholders(source, translation, text, expected):
    assert memory_of((source, translation)).match(text) == expected


def test_the_later_translation_counts_and_the_same_placeholders_come_first():
    memory = memory_of(
        ("Open", "Offen"), ("Open", "Öffnen"), ("By {a}", "Von {a}"), ("By {b}", "Bis {b}")
    )
    assert list(map(memory.match, ["Open", "By {a}", "By {c}"])) == ["Öffnen", "Von {a}", "Bis {c}"]


@given(
    st.lists(
        st.sampled_from(["{a}", "%s", "%(n)d", "<b>", "</b>", "word", " ", "\n", "{{x}}", "é"])
    )
)
def test_a_memory_of_copies_copies_each_text_that_it_knows(parts):
    text = "".join(parts)
    found = memory_of((text, text)).match(text)
    assert found == (text if text.strip() else None)


def test_files_are_read_in_any_format_and_a_useless_one_is_refused(tmp_path):
    (table := tmp_path / "a.csv").write_text("de;en\nSichern;Save\n", encoding="utf-8-sig")
    (catalogue := tmp_path / "de.po").write_text(
        'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "Quit"\nmsgstr "Beenden"\n\n'
        '#, fuzzy\nmsgid "Help"\nmsgstr "Falsch"\n'
    )
    memory = read_memory([table, catalogue], LanguagePair("en", "de"), tmp_path, [])
    assert list(map(memory.match, ["Save", "Quit", "Help"])) == ["Sichern", "Beenden", None]
    for path, languages in [(catalogue, ("en", "fr")), (tmp_path / "none.tmx", ("en", "de"))]:
        with pytest.raises(MtgraphError, match=path.name):
            read_memory([path], LanguagePair(*languages), tmp_path, [])


def test_a_table_is_never_taken_for_our_languages_in_silence(tmp_path):
    def read(content):
        (table := tmp_path / "terms.csv").write_bytes(content)
        notes = []
        return read_memory([table], LanguagePair("en", "de"), tmp_path, notes).match("dog"), notes

    assert read(b"Term (DE),Term (EN)\nHund,dog\n") == ("Hund", [])
    assert "has no headings that name en and de" in read(b"Key,Text\ndog,Hund\n")[1][0]
    with pytest.raises(
        MtgraphError, match=r"not en and de; give its columns the headings en and de$"
    ):
        read(b"Term (EN),Term (FR)\ndog,chien\n")
    with pytest.raises(MtgraphError, match="CSV UTF-8"):
        read("en,de\ndog,Köter\n".encode("cp1252"))


def test_the_api_translates_as_the_command_does(tmp_path):
    from mtgraph import api
    from support.models import random_model

    random_model(tmp_path).save(tmp_path / "model")
    (tmp_path / "memory.tsv").write_text("en\tde\nHello, {a}!\tHallo, {a}!\n")
    texts = ["The king sees two apples.", "", "Hello, {name}!"]
    said = Project(tmp_path).mtgraph(
        "translate", "model", "--memory=memory.tsv", "--beam-size=2", stdin="\n".join(texts)
    )
    assert said.stderr == "1 from the memory, 1 by the model\n"
    with api.load(tmp_path / "model", beam_size=2, memory=tmp_path / "memory.tsv") as model:
        assert model.translate(texts) == said.stdout.split("\n")[:-1]
        assert model.translate(texts)[1:] == ["", "Hallo, {name}!"]
        with pytest.raises(TypeError, match="a list"):
            model.translate("One text.")
    with pytest.raises(api.MtgraphError, match="translates en to de, not en to fr"):
        api.load(tmp_path / "model", pair=("en", "fr"))
    replace(random_model(tmp_path), src="und", trg="und").save(tmp_path / "unnamed")
    api.load(tmp_path / "unnamed", pair=("und", "und")).close()  # as `serve` loads it
    with pytest.raises(api.MtgraphError, match="closed"):
        model.translate(texts)
