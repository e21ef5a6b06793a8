import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtgraph.documents.base import NotForModelError
from mtgraph.errors import DataError
from support.catalogues import Translator, polish, translated

GERMAN = Translator(lambda text: text.replace("Open", "Öffnen"))


@pytest.mark.parametrize(
    "layout",
    [
        '\ufeff{\r\n\t"Open" : "¤",  "menu": {"list": ["¤", ""], "url": "a\\/b"}\r\n}',
        '// Open\n{"a": {"message": "¤ $X$", "description": "Open",'
        ' "placeholders": {"x": {"content": "$1", "example": "Open"}}}}',
        '{"a": "¤", "@a": {"description": "Open"}, "@@context": "Open"}',
        '{"a": {"defaultMessage": "¤", "description": "Open"}}',
        '[{"id": "Open", "defaultMessage": "¤", "start": 1}]',
        '{"error": {"message": "¤", "description": "¤"}, "title": "¤"}',
    ],
)
def test_only_the_messages_change(layout):
    output, _ = translated("en.json", layout.replace("¤", "Open"), GERMAN)
    assert output == layout.replace("¤", "Öffnen")


def test_a_file_that_escapes_its_letters_goes_on_doing_so():
    assert translated("a.json", r'{"a": "Open\u2026"}', GERMAN)[0] == r'{"a": "\u00d6ffnen\u2026"}'


def test_i18next_gets_the_keys_that_only_the_target_has():
    source = {"a_one": "{{count}} file", "a_other": "{{count}} files", "reason_other": "Other"}
    output, _ = translated("en.json", json.dumps(source, indent=4), Translator(polish, "pl"))
    expected = {
        "a_one": "{{count}} plik",
        "a_few": "{{count}} pliki",
        "a_many": "{{count}} plików",
        "a_other": "{{count}} pliki?",
        "reason_other": "Other",
    }
    assert output == json.dumps(expected, indent=4, ensure_ascii=False)


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        (
            "pl",
            "New: {n, plural, =0 {none} one {# file} other {# files}}.",
            "New: {n, plural, =0 {none} one {# plik} few {# pliki} many {# plików} "
            "other {# pliki?}}.",
        ),
        (
            "pl",
            "{g, select, other{{n, plural, =1{a file} other{{n} files}}}}",
            "{g, select, other{{n, plural, =1{a file} few{{n} pliki} many{{n} plików} "
            "other{{n} pliki?}}}}",
        ),
        (
            "ru",
            "{n, plural, one {a cat} other {# cats}}",
            "{n, plural, one {# cats} few {# cats} many {# cats} other {# cats}}",
        ),
        (
            "sv",
            "{n, selectordinal, other {#.}} {n, plural, =1 {a} other {b}}",
            "{n, selectordinal, one {#.} other {#.}} {n, plural, =1 {a} other {b}}",
        ),
    ],
)
def test_icu_plurals_get_the_branches_that_only_the_target_has(language, source, expected):
    content = json.dumps({"@@locale": "en", "a": source})
    output, summary = translated("app_en.arb", content, Translator(polish, language))
    assert json.loads(output) == {"@@locale": language, "a": expected}
    assert not summary.warnings


def test_a_french_apostrophe_does_not_quote_a_placeholder():
    output, _ = translated("a.arb", '{"a": "of {name}"}', Translator(lambda _: "d'{name}", "fr"))
    assert json.loads(output) == {"a": "d’{name}"}


def test_a_message_that_lost_its_placeholder_stays_in_the_source_language():
    output, summary = translated("a.json", '{\n"a": "Hi {{name}}"}', Translator(lambda _: "Hallo"))
    assert output == '{\n"a": "Hi {{name}}"}'
    assert summary.warnings[0].startswith("a.json:2: left untranslated")


def test_an_earlier_output_only_gains_what_it_lacks():
    source = '{"new": "Open 1", "m": {"a": "Open 2", "b": "Open 3", "c": "Open 4"}, "z": "Open 5"}'
    earlier = '{\n  "own": "x",\n  "m": {\n    "c": "",\n    "a": "Auf"\n  },\n  "z": "Zu"\n}\n'
    model = Translator(GERMAN.function)
    output, summary = translated("en.json", source, model, earlier)
    assert output == (
        '{\n  "new": "Öffnen 1",\n  "own": "x",\n  "m": {\n    "c": "Öffnen 4",\n'
        '    "a": "Auf",\n    "b": "Öffnen 3"\n  },\n  "z": "Zu"\n}\n'
    )
    assert model.asked == ["Open 1", "Open 3", "Open 4"]
    assert (summary.machine, summary.kept) == (3, 2)
    assert translated("en.json", source, model, output)[0] == output


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.arb", '{"@@locale": "fr", "a": "b"}', "source language is fr"),
        ("package.json", '{"name": "shop"}', "holds settings"),
        ("a.json", '{"host": "a", "port": 80}', "numbers or booleans"),
        ("a.json", '["a"]', "no object"),
    ],
)
def test_what_is_no_catalogue_for_the_model_is_refused(name, content, cause):
    with pytest.raises(NotForModelError, match=cause):
        translated(name, content)


@pytest.mark.parametrize(
    "content", ['{\n"a" "b"}', '{"a": "b",\n"a": "c"}', "\n" + "[" * 101 + "]" * 101]
)
def test_faulty_json_is_refused_with_its_line(content):
    with pytest.raises(DataError, match=r"^a\.json:2: "):
        translated("a.json", content)


_TEXTS = st.text('aé"\\/*[:,\n ', max_size=8).map("a{}".format)
_CATALOGUES = st.recursive(
    st.dictionaries(_TEXTS, _TEXTS, min_size=1, max_size=3),
    lambda inner: st.dictionaries(_TEXTS, inner | _TEXTS, min_size=1, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(_CATALOGUES, st.sampled_from([None, 2, "\t"]), st.randoms())
def test_a_copy_is_the_same_and_completes_any_part_of_itself(catalogue, indent, random):
    def part(value):
        if isinstance(value, str):
            return value
        return {key: part(inner) for key, inner in value.items() if random.random() < 0.6}

    content = json.dumps(catalogue, indent=indent)
    assert translated("a.json", content)[0] == content
    earlier = json.dumps(part(catalogue), indent=indent)
    assert json.loads(translated("a.json", content, earlier=earlier)[0]) == catalogue
