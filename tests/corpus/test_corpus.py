import gzip

import polib
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus import compression
from mtgraph.corpus.formats import aligned, gettext
from mtgraph.corpus.sampling import reservoir
from mtgraph.corpus.segments import Corpus
from mtgraph.corpus.text import one_line, read_lines
from mtgraph.errors import DataError

LINES = ["Grüße", "", "  two  words", "日本語"]
TEXT = "".join(f"{line}\n" for line in LINES)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.rstrip("\n").encode(),
        gzip.compress(TEXT.encode()),
        zstandard.compress(TEXT.encode()),
        zstandard.compress(TEXT.encode()[:3]) + zstandard.compress(TEXT.encode()[3:]),
    ],
    ids=["lf", "crlf", "cr", "bom", "utf-16", "no-final-newline", "gzip", "zstd", "two-frames"],
)
def test_every_way_of_saving_gives_the_same_lines(tmp_path, content):
    (tmp_path / "text").write_bytes(content)
    assert list(read_lines(tmp_path / "text")) == LINES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"fine\nfine\ncaf\xe9\n", "text:3: byte 0xe9 is not UTF-8"),
        (b"fine\ncut \xc3", "text:2: byte 0xc3 is not UTF-8"),
        (TEXT.encode("utf-16-le"), "text:1: it is full of NUL bytes"),
        (gzip.compress(TEXT.encode())[:-9], "damaged or cut off"),
        (zstandard.compress(TEXT.encode())[:-3], "damaged or cut off"),
    ],
    ids=["latin-1", "half-a-character", "unmarked-utf-16", "cut-gzip", "cut-zstd"],
)
def test_bad_bytes_are_an_error(tmp_path, content, message):
    (tmp_path / "text").write_bytes(content)
    with pytest.raises(DataError, match=message):
        list(read_lines(tmp_path / "text"))


def test_unequal_files_are_named_with_their_counts(tmp_path):
    (tmp_path / "a.en").write_text("1\n2\n3\n")
    (tmp_path / "a.de").write_text("1\n2\n3\n4\n")
    with pytest.raises(DataError, match=r"a\.en has 3 lines but .*a\.de has 4"):
        list(aligned.read_files(tmp_path / "a.en", tmp_path / "a.de"))


SEGMENT = st.text(st.characters(codec="utf-8", exclude_characters="\n\0\ufeff")) | st.text(
    "a \r\u2028\u2029\x85\v\f\x1c"
)


@given(st.lists(st.tuples(SEGMENT, SEGMENT)), st.integers(4, 9))
def test_no_character_and_no_chunk_size_misaligns_a_pair(tmp_path_factory, pairs, chunk_bytes):
    folder = tmp_path_factory.mktemp("pairs")
    for side in (0, 1):
        (folder / str(side)).write_bytes("".join(f"{pair[side]}\r\n" for pair in pairs).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compression, "_CHUNK_BYTES", chunk_bytes)
        assert list(aligned.read_files(folder / "0", folder / "1")) == pairs

    flat = [(one_line(src), one_line(trg)) for src, trg in pairs]
    corpus = Corpus.at(folder, LanguagePair("en", "de"))
    assert corpus.write(flat) == corpus.count() == len(pairs)
    assert list(corpus) == flat
    assert all(len(f"<{segment}>".splitlines()) == 1 for pair in flat for segment in pair)


def test_catalogues_read_alike_compiled_or_not(tmp_path):
    catalogue = polib.POFile()
    catalogue.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    catalogue.extend(
        [
            polib.POEntry(msgid="Open", msgctxt="verb", msgstr="Öffnen"),
            polib.POEntry(msgid="day", msgid_plural="days", msgstr_plural={0: "Tag", 1: "Tage"}),
            polib.POEntry(msgid="Draft", msgstr="Falsch", flags=["fuzzy"]),
            polib.POEntry(msgid="Untranslated", msgstr=""),
        ]
    )
    catalogue.save(str(tmp_path / "de.po"))
    catalogue.save_as_mofile(str(tmp_path / "de.mo"))
    expected = {("verb", "Open"): "Öffnen", ("", "day"): "Tag", ("", "days"): "Tage"}
    for name in ("de.po", "de.mo"):
        found = gettext.messages(gettext.load(tmp_path / name, None))
        assert {message: translation for message, translation, _ in found} == expected


def test_a_sample_is_seeded_and_drawn_from_everywhere():
    sample = reservoir(range(10_000), 1000, seed=1)
    assert sample == reservoir(range(10_000), 1000, seed=1) != reservoir(range(10_000), 1000, 2)
    assert len(set(sample)) == 1000
    assert 4700 < sum(sample) / 1000 < 5300
