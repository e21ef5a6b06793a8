"""Runs exported students in the real engine of Firefox."""

import dataclasses
import re

import pytest
from sacrebleu import corpus_chrf

from mtgraph.errors import MtgraphError
from mtgraph.inference.decoders import bergamot, native
from mtgraph.inference.decoders.base import Options
from mtgraph.models.formats.shortlist import Shortlist
from support import exports, students, toy

SOURCES, REFERENCES = map(list, zip(*toy.pairs(40, 2100), strict=True))


@pytest.fixture(scope="module")
def tool(built):
    return built("bergamot")


def engine_for(model, tool, folder, beam_size=1):
    model.save(folder / "model")
    return bergamot.create(folder / "model", Options(beam_size, 1, folder, tool=tool))


@pytest.fixture(scope="module")
def engine(tool, tmp_path_factory):
    return engine_for(students.quantized(students.trained()), tool, tmp_path_factory.mktemp("one"))


def chrf(translations):
    return corpus_chrf(translations, [REFERENCES]).score


@pytest.mark.parametrize(
    ("decoder", "split", "beam_size"),
    [
        ("self-attention", False, 1),
        ("self-attention", True, 4),
        ("ssru", False, 4),
        ("ssru", True, 1),
    ],
)
def test_the_engine_translates_as_mtgraph_does(tool, tmp_path, decoder, split, beam_size):
    model = students.trained(decoder, split)
    model = students.quantized(model, students.shortlist(model.vocabularies, first=2))
    engine = engine_for(model, tool, tmp_path, beam_size)
    (scratch := tmp_path / "scratch").mkdir()
    ours = chrf(
        native.create(tmp_path / "model", Options(beam_size, 1, scratch)).translate(SOURCES)
    )
    assert ours > 95
    assert chrf(engine.translate(SOURCES)) == pytest.approx(ours, abs=1)
    with_shortlist = dataclasses.replace(engine, uses_shortlist=True)
    # The engine fills a batch's list up to a multiple of 8, so some pieces must be left over.
    assert with_shortlist.translate(SOURCES[:4]) == REFERENCES[:4]


@pytest.mark.parametrize(("decoder", "split"), [("self-attention", False), ("ssru", True)])
def test_the_readmes_snippet_translates(tool, tmp_path, decoder, split):
    model = students.trained(decoder, split)
    students.quantized(model, students.shortlist(model.vocabularies, 2)).save(tmp_path / "model")
    folder = exports.export(tmp_path / "model", "bergamot", tmp_path / "out")
    (package := folder / "node_modules/@browsermt/bergamot-translator").mkdir(parents=True)
    (package / "worker").symlink_to(tool.folder / "built/bergamot/lib")
    lines = exports.by_script(folder, ["", *SOURCES[:4]], "node", "translate.mjs")
    assert lines == ["", *REFERENCES[:4]]


def test_the_shortlist_is_off_unless_it_is_asked_for(tool, tmp_path):
    model = students.trained()
    empty = Shortlist.of([[]] * len(model.vocabularies.src), first=2)
    engine = engine_for(students.quantized(model, empty), tool, tmp_path)
    assert chrf(engine.translate(SOURCES)) > 95
    assert chrf(dataclasses.replace(engine, uses_shortlist=True).translate(SOURCES)) < 70


def test_each_raw_line_gets_one_line(engine):
    source, reference = SOURCES[0], REFERENCES[0]
    lines = [source, "", f"{source} {source}", f"{source}\r\N{LINE SEPARATOR}\0 😀 <b", "x" * 999]
    translations = engine.translate(lines)
    assert translations[:3] == [reference, "", f"{reference} {reference}"]
    assert len("\n".join(translations).splitlines()) == len(lines)


def test_tabs_and_no_break_spaces_are_spaces(engine):
    spaced = [source.replace(" ", "\t", 2).replace(" ", "\N{NO-BREAK SPACE}") for source in SOURCES]
    assert chrf(engine.translate(spaced)) > 95


def test_a_tag_follows_the_guided_attention_head(engine):
    marked = [re.sub(r"^(\S+ \S+) (\S+)", r"\1 <b>\2</b>", source) for source in SOURCES]
    bold = [re.findall("<b>(.*?)</b>", html) for html in engine.translate_html(marked)]
    right = [found == [text.split()[2]] for found, text in zip(bold, REFERENCES, strict=True)]
    assert sum(right) >= 0.9 * len(right)


def test_unbalanced_tags_are_an_error(engine):
    with pytest.raises(MtgraphError, match="unbalanced"):
        engine.translate_html(["The king <b>sees</i> two apples."])
