"""Term bases as TBX 2 and TBX 3 spell them."""

from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.corpus.formats import tbx
from mtgraph.errors import DataError
from support.bilingual import read

VERSION_2 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><text><body>
<termEntry id="1"><descrip type="definition">Not a <term>term</term>.</descrip>
  <langSet xml:lang="fr"><tig><term>dossier</term></tig></langSet>
  <langSet xml:lang="en-US"><tig><term>directory</term>
      <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
    <tig><term>folder</term></tig></langSet>
  <langSet xml:lang="de-DE">
    <tig><term>Mappe</term><termNote type="administrativeStatus">forbidden</termNote></tig>
    <tig><term>Verzeichnis</term><termNote type="partOfSpeech">noun</termNote></tig>
    <ntig><termGrp><term>Ord<hi>ner</hi></term><termNoteGrp>
      <termNote type="normativeAuthorization">preferredTerm</termNote></termNoteGrp>
    </termGrp></ntig></langSet></termEntry>
<termEntry><langSet xml:lang="en-US"><tig><term>alone</term></tig></langSet></termEntry>
</body></text></martif>"""
VERSION_3 = """<tbx type="TBX-Basic" style="dct" xml:lang="en" xmlns="urn:iso:std:iso:30042:ed-2"
  xmlns:min="http://www.tbxinfo.net/ns/min"><text><body>
<conceptEntry id="1"><langSec xml:lang="en"><termSec><term>{}</term></termSec></langSec>
  <langSec xml:lang="de"><termSec><term>Altes</term>
    <min:administrativeStatus>supersededTerm-admn-sts</min:administrativeStatus></termSec>
  <termSec><term>{}</term></termSec></langSec></conceptEntry>
</body></text></tbx>"""


def test_the_preferred_term_comes_first_and_a_forbidden_one_never(tmp_path):
    pairs, skipped = read(tbx, tmp_path / "a.tbx", VERSION_2)
    assert pairs == [(s, t) for s in ("folder", "directory") for t in ("Ordner", "Verzeichnis")]
    assert skipped == {"one-side-missing": 1}


@given(pair=st.tuples(*[st.text("aÄ<&犬'", min_size=1)] * 2))
def test_any_term_comes_back(tmp_path_factory, pair):
    path = tmp_path_factory.getbasetemp() / "any.tbx"
    assert read(tbx, path, VERSION_3.format(*map(escape, pair))) == ([pair], {})


def test_an_entry_with_only_forbidden_terms_is_counted(tmp_path):
    assert read(tbx, tmp_path / "a.tbx", VERSION_3.format("old", "")) == ([], {"forbidden": 1})


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (VERSION_2.replace("de-DE", "es"), "its languages are en-US, es, fr"),
        (VERSION_2[:400], r"a.tbx:3: not well-formed"),
    ],
)
def test_a_useless_file_is_refused(tmp_path, text, problem):
    with pytest.raises(DataError, match=problem):
        read(tbx, tmp_path / "a.tbx", text)
