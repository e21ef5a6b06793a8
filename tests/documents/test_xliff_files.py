import re
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtgraph.documents.base import NotForModelError
from mtgraph.errors import DataError
from support.catalogues import Translator, translated

MACHINE_1 = 'state="needs-review-translation" state-qualifier="leveraged-mt"'
MACHINE_2 = 'state="translated" subState="mtgraph:leveraged-mt"'
SHOUTING = Translator(str.upper)


def version_1(units, languages='source-language="en-US" target-language="de"'):
    return (
        '<?xml version="1.0"?>\n<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" '
        f'xmlns:sdl="urn:sdl"><file original="ü" {languages}><body>{units}</body></file></xliff>\n'
    )


def version_2(units, languages='srcLang="en" trgLang="de"'):
    return (
        f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" {languages}>'
        f'<file id="f">{units}</file></xliff>'
    )


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_version_1_gets_its_missing_targets_and_no_other_change(encoding, newline):
    units = """
  <!-- <source>no</source> -->
  <trans-unit id='1'>
    <source>a &amp; <g id='1'>b</g><x id="2" /><ph id="3">&lt;br&gt;</ph></source>{}
    <alt-trans><target>old</target></alt-trans>
  </trans-unit>
  <trans-unit id="2"><source>Save</source>{}</trans-unit>
  <trans-unit id="3"><source>c</source><target state="new">mine</target></trans-unit>
  <trans-unit id="4" approved="yes"><source>d</source></trans-unit>
  <group translate="no"><trans-unit id="5"><source>e</source></trans-unit></group>
"""
    before = version_1(
        units.format("", '<target state="new">Save</target>'), 'source-language="en"'
    )
    after = version_1(
        units.format(
            f"\n    <target {MACHINE_1}>A &amp; <g id='1'>B</g>"
            '<x id="2" /><ph id="3">&lt;br&gt;</ph></target>',
            '<target state="translated" state-qualifier="leveraged-tm">Sichern</target>',
        ),
        'source-language="en" target-language="de"',
    )
    before, after = (text.replace("\n", newline).encode(encoding) for text in (before, after))
    model = Translator(str.upper, remembered={"Save": "Sichern"})
    output, summary = translated("a.xlf", before, model)
    assert output == after
    assert (summary.memory, summary.machine, summary.kept) == (1, 1, 3)
    assert translated("a.xlf", output, model)[0] == output


def test_segments_are_filled_one_by_one_and_locked_ones_stay():
    def marks(*texts):
        return " ".join(f'<mrk mtype="seg" mid="{n}">{text}</mrk>' for n, text in enumerate(texts))

    def document(target, status):
        return version_1(
            f'<trans-unit id="1"><source>a b c</source><seg-source>{marks("a", "b", "c")}'
            f'</seg-source>{target}<sdl:seg-defs><sdl:seg id="1"{status}/>'
            '<sdl:seg id="2" locked="true"/></sdl:seg-defs></trans-unit>'
        )

    draft = ' conf="Draft" origin="mt"'
    output, _ = translated(
        "a.xlf", document(f"<target>{marks('x', '', '')}</target>", ""), SHOUTING
    )
    assert output == document(f"<target {MACHINE_1}>{marks('x', 'B', '')}</target>", draft)
    output, _ = translated("a.xlf", document("", ""), SHOUTING)
    assert output == document(f"<target {MACHINE_1}>{marks('A', 'B', 'c')}</target>", draft)


@pytest.mark.parametrize(
    ("unit", "sources", "targets"),
    [
        ("", ['a <mrk id="1" translate="no">b</mrk>'], ['A <mrk id="1" translate="no">b</mrk>']),
        (
            "",
            ['a<sm id="m" translate="no"/>b', "c", 'd<em startRef="m"/>e'],
            ['A<sm id="m" translate="no"/>b', None, 'd<em startRef="m"/>E'],
        ),
        (
            ' translate="no"',
            ["a", 'b <mrk id="1" translate="yes">c</mrk>'],
            [None, 'b <mrk id="1" translate="yes">C</mrk>'],
        ),
        ("", ["<![CDATA[a & <1/>]]>"], ["<![CDATA[A & <1/>]]>"]),
        ("", ['&lt;1/&gt; a <ph id="p"/>'], ['&lt;1/&gt; A <ph id="p"/>']),
    ],
)
def test_version_2_keeps_what_is_not_to_be_translated(unit, sources, targets):
    def document(targets):
        segments = (
            f"<segment {MACHINE_2}><source>{source}</source><target>{target}</target></segment>"
            if target
            else f"<segment><source>{source}</source></segment>"
            for source, target in zip(sources, targets, strict=True)
        )
        return version_2(f'<unit id="u"{unit}>{"".join(segments)}</unit>')

    assert translated("a.xlf", document([None] * len(sources)), SHOUTING)[0] == document(targets)


@pytest.mark.parametrize(
    "answer", ["", "<1>a</1> <2>b</2>", "<1>a <2>b</1></2><3/>", "<3/><1>a</1><2>b</2>", "a\x02"]
)
def test_a_translation_that_breaks_the_codes_is_not_written(answer):
    content = version_2(
        '<unit id="u"><segment><source><pc id="1" canReorder="firstNo">a</pc> <pc id="2">b</pc>'
        '<ph id="3" canReorder="no"/></source></segment></unit>'
    )
    output, summary = translated("a.xlf", content, Translator(lambda _: answer))
    assert (output, summary.failed, len(summary.warnings)) == (content, 1, 1)


def test_version_2_never_repeats_a_code_for_a_new_plural_form():
    source = '{n, plural, one {a} other {<ph id="1"/> b}}'
    content = version_2(f'<unit id="u"><segment><source>{source}</source></segment></unit>')
    output, summary = translated("a.xlf", content, Translator(trg="de"))
    assert not summary.warnings
    output, summary = translated("a.xlf", content.replace('"de"', '"pl"'), Translator(trg="pl"))
    assert f"<target>{source}</target>" in output
    assert "only the source's forms" in summary.warnings[0]


def test_other_languages_are_refused():
    with pytest.raises(NotForModelError, match="source language is fr"):
        translated("a.xlf", version_2("", 'srcLang="fr"'))
    with pytest.raises(NotForModelError, match="target language is it"):
        translated("a.xlf", version_1("", 'source-language="en" target-language="it"'))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE xliff [\n<!ENTITY a "b">]>' + version_2("&a;"), ":2: it declares the entity a"),
        (version_2("\n<unit>"), ":2: not well-formed XML"),
        (version_2("<group>" * 200), "nested more than 100"),
        ("<tmx/>", "not XLIFF"),
    ],
)
def test_what_is_not_sound_xliff_is_refused(content, cause):
    with pytest.raises(DataError, match=cause):
        translated("a.xlf", content)


_INLINE = st.recursive(
    st.text('aé😀 <&>\n"1/', min_size=1).map(escape) | st.just('<x id="a>b"/>'),
    lambda inner: st.lists(inner, min_size=1, max_size=3).map(lambda p: f"<g>{''.join(p)}</g>"),
)


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.lists(_INLINE, max_size=4).map("".join))
def test_a_copy_of_any_source_is_the_same_xml(inline):
    unit = f'<trans-unit id="1" xml:space="preserve"><source>a{inline}</source></trans-unit>'
    output, _ = translated("a.xlf", version_1(unit))
    assert ElementTree.fromstring(output).find(".//{*}target") is not None
    assert re.search(f"{MACHINE_1}>(.*)</target>", output, re.DOTALL)[1] == f"a{inline}"


def test_machine_output_is_not_read_back_as_a_finished_translation(tmp_path):
    from mtgraph.config.settings.base import LanguagePair
    from mtgraph.executors.loose_files import read_memory

    segments = "".join(f"<segment><source>{text}</source></segment>" for text in ("Save", "Open"))
    units = "".join(
        f'<trans-unit id="{t}"><source>{t}</source></trans-unit>' for t in ("Save", "Open")
    )
    model = Translator(str.upper, remembered={"Save": "Sichern"})
    for content in version_1(units), version_2(f'<unit id="u">{segments}</unit>'):
        (path := tmp_path / "a.xlf").write_text(translated("a.xlf", content, model)[0])
        memory = read_memory([path], LanguagePair("en", "de"), tmp_path, [])
        assert (memory.match("Save"), memory.match("Open")) == ("Sichern", None)
