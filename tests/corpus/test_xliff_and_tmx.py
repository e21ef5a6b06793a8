"""XLIFF and TMX as translation tools write them."""

from collections import Counter
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.corpus import compression
from mtgraph.corpus.formats import tmx, xliff, xml_units
from mtgraph.corpus.formats.base import OtherLanguagesError
from mtgraph.errors import DataError
from support.bilingual import read


def document(*files):
    return f'<xliff version="1.2" xmlns:sdl="sdl" xmlns:mq="MQXliff">{"".join(files)}</xliff>'


def file(units, language="de-DE"):
    return f'<file source-language="en" target-language="{language}"><body>{units}</body></file>'


def unit(source="Open", target="Öffnen", on_unit="", on_target="", more=""):
    return (
        f"<trans-unit {on_unit}><source>{source}</source>"
        f"<target {on_target}>{target}</target>{more}</trans-unit>\n"
    )


def segment(number, text):
    return f'<mrk mtype="seg" mid="{number}">{text}</mrk>'


def trados(sources, targets, status=""):
    more = f"<seg-source>{sources}</seg-source><sdl:seg-defs>{status}</sdl:seg-defs>"
    return unit("The whole paragraph.", targets, more=more)


def version_2(units):
    return f'<xliff version="2.0" srcLang="en" trgLang="de"><file id="f">{units}</file></xliff>'


def memory_unit(src, trg):
    return (
        f'<tu><tuv xml:lang="en-GB"><seg>{src}</seg></tuv>'
        f'<tuv xml:lang="de-DE"><seg>{trg}</seg></tuv></tu>\n'
    )


def memory(*units):
    return f"<tmx><header/><body>\n{''.join(units)}</body></tmx>"


def test_the_segments_of_a_paragraph_are_matched_by_number(tmp_path):
    sources = f'{segment(1, "One.")} <g id="5">{segment(2, "Two.")} {segment(3, "Three.")}</g>'
    targets = f'<g id="5">{segment(3, "Drei.")}{segment(2, "")}</g>{segment(1, "Eins.")}'
    found = read(xliff, tmp_path / "a", document(file(trados(sources, targets))))
    assert found == ([("One.", "Eins."), ("Three.", "Drei.")], {"untranslated": 1})


def locked(number, text):
    return f'<trans-unit id="lockTU_{number}" translate="no"><source>{text}</source></trans-unit>'


def lock(number):
    return f'<x id="locked{number}" xid="lockTU_{number}"/>'


TAGGED = {
    "trados-tracked": (
        unit(
            target='<mrk mtype="x-sdl-deleted">zu</mrk><mrk mtype="x-sdl-added">auf</mrk>'
            '<mrk mtype="x-sdl-comment">machen</mrk>'
        ),
        ("Open", "aufmachen"),
    ),
    "trados-span-across-a-change": (
        unit(
            '<g id="3">Open it</g>',
            '<g id="3" sdl:end="false">Mach </g>'
            '<mrk mtype="x-sdl-added"><g id="3" sdl:start="false">auf</g></mrk>',
        ),
        ("<g3>Open it</g3>", "<g3>Mach auf</g3>"),
    ),
    "trados-locked": (
        unit(f"Press {lock(7)}", f"{lock(9)} drücken"),
        ("Press <xlocked1/>", "<xlocked1/> drücken"),
    ),
    "trados-locked-and-reordered": (
        "".join(map(locked, range(4), "ABBA"))
        + unit(f"{lock(0)} in {lock(1)}", f"In {lock(2)}: {lock(3)}"),
        ("<xlocked1/> in <xlocked2/>", "In <xlocked2/>: <xlocked1/>"),
    ),
    "memoq": (
        unit(
            '<bpt id="1" ctype="bold">{}</bpt>Open<ept id="1">{}</ept> '
            '<ph id="2">&lt;mq:rxt displaytext="name" val="%s" /&gt;</ph>',
            '<ph id="1">&lt;mq:rxt displaytext="name" val="%s" /&gt;</ph>'
            '<ph id="3">&lt;mq:ch val="\t" /&gt;</ph><bpt id="1" ctype="bold">{}</bpt>'
            '<mrk mtype="x-mq-tc" mq:tctype="del">zu</mrk>'
            '<mrk mtype="x-mq-tc" mq:tctype="ins">auf</mrk><ept id="1">{}</ept>',
            'mq:status="ManuallyConfirmed"',
        ),
        ("<g1>Open</g1> %s", "%s\t<g1>auf</g1>"),
    ),
    "angular": (
        unit(
            '<x id="START_BOLD_TEXT" equiv-text="&lt;b&gt;"/>Hi<x id="CLOSE_BOLD_TEXT" '
            'equiv-text="&lt;/b&gt;"/> <x id="INTERPOLATION" equiv-text="{{ name }}"/>',
            '<x id="START_BOLD_TEXT"/>Hallo<x id="CLOSE_BOLD_TEXT"/> <x id="INTERPOLATION"/>',
        ),
        ("<b>Hi</b> {{ name }}", "<b>Hallo</b> {{ name }}"),
    ),
    "alternatives": (
        unit(more="<alt-trans><source>Opens</source><target>Öffnet</target></alt-trans>"),
        ("Open", "Öffnen"),
    ),
}


@pytest.mark.parametrize("name", TAGGED)
def test_inline_elements_read_alike_in_both_sides(tmp_path, name):
    units, pair = TAGGED[name]
    assert read(xliff, tmp_path / "a", document(file(units))) == ([pair], {})


def with_status(attributes, target="Auf"):
    return trados(segment(1, "Open"), segment(1, target), f'<sdl:seg id="1" {attributes}/>')


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (unit(on_target='state="new"'), "untranslated"),
        (unit(on_target='state="needs-adaptation"'), "unfinished"),
        (unit(on_target='state="needs-l10n"'), "unfinished"),
        (unit(on_target='state="needs-review-translation"'), "unfinished"),
        (unit(on_target='state-qualifier="fuzzy-match"'), "unfinished"),
        (unit(on_unit='mq:status="PartiallyEdited"'), "unfinished"),
        (unit(on_unit='mq:status="PreTranslated" mq:percent="85"'), "unfinished"),
        (with_status('conf="Draft"'), "unfinished"),
        (with_status('origin="source"', "Open"), "untranslated"),
        (trados(segment(1, "A. B."), segment(1, "A.") + segment(2, "B.")), "unmatched-segments"),
        (unit("A. B.", segment(1, "A.") + segment(2, "")), "unfinished"),
        (f'<group translate="no">{unit()}</group>', "not-to-translate"),
        (unit(target='<g id="1"> </g><x id="2"/>'), "only-tags"),
        (unit(target="Salz & Pfeffer"), "malformed"),
        (unit(target="a&nbsp;<br>b"), "malformed"),
        (unit().replace("</trans-unit>", ""), "malformed"),
        (f"<group>{unit().replace('</trans-unit>', '')}</group>", "malformed"),
    ],
)
def test_a_bad_unit_is_counted_by_its_cause(tmp_path, bad, cause):
    content = document(file(unit() + bad + with_status('conf="Translated"')))
    assert read(xliff, tmp_path / "a", content) == (
        [("Open", "Öffnen"), ("Open", "Auf")],
        {cause: 1},
    )


def test_version_2_has_states_and_original_data(tmp_path):
    content = version_2(
        '<unit id="1"><originalData><data id="d">%d</data></originalData>'
        '<segment><source><ph id="1" dataRef="d"/> <pc id="2" dispStart="&lt;b>" dispEnd="&lt;/b>">'
        'days</pc></source><target><ph id="1"/> <pc id="2">Tage</pc></target></segment>'
        "<ignorable><source> </source></ignorable>"
        '<segment state="initial"><source>Empty</source><target>Empty</target></segment></unit>'
    )
    found = read(xliff, tmp_path / "a", content)
    assert found == ([("%d <b>days</b>", "%d <b>Tage</b>")], {"untranslated": 1})


def test_a_document_may_hold_several_languages(tmp_path):
    content = document(file(unit(target="Ouvrir"), "fr"), file(unit()))
    assert read(xliff, tmp_path / "a", content) == ([("Open", "Öffnen")], {"other-languages": 1})
    with pytest.raises(OtherLanguagesError, match="the file is en to fr"):
        read(xliff, tmp_path / "a", content, ("en", "es"))


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("dry.&#xB;Store", "dry. Store"),
        ("dry.\x0bStore&#0;it&#12;up", "dry. Store it up"),
        ("e&#x1E;mail hy&#x1F;phen", "e-mail hyphen"),
        ("a &#xD83D;&#xDE00;&#60;", "a 😀<"),
        ("<![CDATA[&#xB;</tu>]]>&amp;#xB;", "&#xB;</tu>&#xB;"),
    ],
)
def test_characters_that_xml_forbids_do_not_refuse_a_memory(tmp_path, written, text):
    content = memory(memory_unit(written, "b")).replace("<header/>", '<header a="&#x1;\x02"/>')
    assert read(tmx, tmp_path / "a", content) == ([(text, "b")], {})


def test_the_codes_of_a_memory_are_matched_across_languages_by_x(tmp_path):
    src, trg = (f'<bpt i="{i}" x="1" type="7"/>a<ept i="{i}"/>' for i in (1, 2))
    pairs, _ = read(tmx, tmp_path / "a", memory(memory_unit(src, trg)))
    assert pairs == [("<g1>a</g1>", "<g1>a</g1>")]


def test_size_is_limited_inside_and_outside_units(tmp_path, monkeypatch):
    monkeypatch.setattr(xml_units, "LONGEST_LINE", 100_000)
    monkeypatch.setattr(compression, "_CHUNK_BYTES", 70_000)
    long, sound = "a" * 400_000, memory_unit("a", "b")
    content = memory(f"<note>{long}</note>", memory_unit(long, "b"), sound)
    assert read(tmx, tmp_path / "a", content) == ([("a", "b")], {"too-long": 1})
    with pytest.raises(DataError, match="a:3: a tag or comment of over"):
        read(tmx, tmp_path / "a", memory(sound, f'<note a="{long}"/>', sound))


TEXT = st.lists(st.sampled_from(["a", " ", "\n", "<", "&", "語", "</tu>", "<tu>", "--", "]]"]))
TEXT = TEXT.map(lambda parts: f"x{''.join(parts)}y")
BETWEEN = st.sampled_from(["", "<!-- <tu> -->", "<tu a='>'/>", "<a><![CDATA[<tu>]]></a>"])
SPELLINGS = {
    "escaped": escape,
    "literal": "<![CDATA[{}]]>".format,
    "broken": lambda text: f"{escape(text)} & <b>",
}


@given(
    st.lists(st.tuples(TEXT, st.sampled_from(list(SPELLINGS)), BETWEEN), max_size=5),
    st.integers(1, 60),
)
def test_no_content_or_chunk_size_costs_a_sound_unit(tmp_path_factory, units, chunk_size):
    units = [("first", "escaped", ""), *units]
    content = memory(
        *(
            between + memory_unit(SPELLINGS[spelling](text), number)
            for number, (text, spelling, between) in enumerate(units)
        )
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compression, "_CHUNK_BYTES", chunk_size)
        pairs, skipped = read(tmx, tmp_path_factory.getbasetemp() / "a.tmx", content)
    assert pairs == [(unit[0], str(n)) for n, unit in enumerate(units) if unit[1] != "broken"]
    assert Counter(skipped) == Counter(malformed=len(units) - len(pairs))
