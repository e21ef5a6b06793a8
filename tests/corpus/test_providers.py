"""Each provider's real client, against a server on loopback that has its layout."""

import hashlib
import json

import pytest
import yaml
import zstandard
from sacrebleu.dataset import DATASETS

from mtgraph.config.sections.datasets import Reading
from mtgraph.config.settings.dataset import Settings
from mtgraph.corpus import modifiers
from mtgraph.corpus.importers import sacrebleu
from mtgraph.corpus.importers.base import Request
from mtgraph.corpus.segments import read_segments
from mtgraph.errors import DataError
from mtgraph.events import Events
from support import toy
from support.packing import tarred, zipped
from support.project import read_pairs
from support.server import serving

PAIRS = toy.pairs(8)
EN, DE = ("".join(f"{segment}\n" for segment in side) for side in zip(*PAIRS, strict=True))
MEMORY = "<tmx><header/><body>{}</body></tmx>".format(
    "".join(
        f'<tu><tuv xml:lang="en-US"><seg>{en}</seg></tuv>'
        f'<tuv xml:lang="de"><seg>{de}</seg></tuv></tu>'
        for en, de in PAIRS
    )
)
BOOKS = "/object.pouta.csc.fi/OPUS-Books/v1/moses/de-en.txt.zip"
NTREX = (
    "/github.com/MicrosoftTranslator/NTREX/raw/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128"
)
FILES = {
    BOOKS: zipped({"Books.de-en.en": EN, "Books.de-en.de": DE, "README": " License: CC0\n"}),
    "/dl.fbaipublicfiles.com/nllb/flores200_dataset.tar.gz": tarred(
        {"./flores200_dataset/dev/eng_Latn.dev": EN, "./flores200_dataset/dev/deu_Latn.dev": DE}
    ),
    f"{NTREX}/newstest2019-src.eng.txt": EN.replace("\n", "\r\n").encode(),
    f"{NTREX}/newstest2019-ref.deu.txt": DE.replace("\n", "\r\n").encode(),
    "/pontoon.mozilla.org/translation-memory/de.all-projects.tmx": MEMORY.encode(),
    "/example.com/a.en.zst": zstandard.compress(EN.encode()),
    "/example.com/a.de.zst": zstandard.compress(DE.encode()),
    "/example.com/a.tmx": MEMORY.encode(),
    "/example.com/gone.tsv": b"<!DOCTYPE html><title>Sorry</title>",
    "/tilde-model.s3-eu-west-1.amazonaws.com/airbaltic.de-en.tmx.zip": zipped(
        {"airbaltic.de-en.tmx": MEMORY.replace("en-US", "en")}
    ),
}


@pytest.fixture
def mirror(project, monkeypatch):
    with serving(dict(FILES)) as server:
        monkeypatch.setenv("MTGRAPH_MIRROR", server.url)
        yield server


def test_every_provider_gives_the_same_pairs_and_a_record(project, mirror):
    train = ["opus_Books/v1", "tmx_pontoon", "mtdata_Tilde-airbaltic-1-deu-eng"]
    train += ["url_https://example.com/a.[LANG].zst", "url_https://example.com/a.tmx"]
    project.configure(train, devtest=["flores_dev"], test=["ntrex_test"])
    outputs = project.run("--target", "dataset").outputs("dataset")
    assert [read_pairs(folder) for folder in outputs] == [PAIRS] * 7

    records = [json.loads((folder / "stats.json").read_text()) for folder in outputs]
    [books] = [record for record in records if record["licence"] == "CC0"]
    assert books["fetched"] == {f"https:/{BOOKS}": hashlib.sha256(FILES[BOOKS]).hexdigest()}
    assert all(record["fetched"] for record in records)


def test_a_dropped_download_is_resumed_and_an_error_page_is_never_data(project, mirror):
    mirror.faults += ["cut", 503]
    project.configure(["opus_Books/v1"])
    assert project.run("--target", "dataset").pairs("dataset") == PAIRS
    assert mirror.requests[-1] == (BOOKS, f"bytes={len(FILES[BOOKS]) // 2}-")

    pinned = {"name": "tmx_pontoon", "sha256": "a" * 64}
    project.configure(["url_https://example.com/gone.tsv", "opus_Gone/v1", pinned])
    stderr = project.run("--target", "dataset", status=1).stderr
    assert "the server sent a web page" in stderr
    assert "OPUS has no Gone/v1 for en and de" in stderr
    assert "but the config asks for another" in stderr

    mirror.files["/example.com/gone.tsv"] = b"Yes\tJa\n"
    project.configure(["url_https://example.com/gone.tsv"])
    assert project.run("--target", "dataset").pairs("dataset") == [("Yes", "Ja")]


def test_a_proxy_is_honoured(project, mirror):
    mirror.files["http://127.0.0.1:1/a.tsv"] = b"Yes\tJa\n"
    project.env |= {"http_proxy": mirror.url, "no_proxy": "", "NO_PROXY": ""}
    project.configure(["url_http://127.0.0.1:1/a.tsv"])
    assert project.run("--target", "dataset").pairs("dataset") == [("Yes", "Ja")]


def test_a_test_set_of_the_reverse_direction_keeps_its_languages(mirror, tmp_path, monkeypatch):
    known = DATASETS["multi30k/2016"]
    assert "de-en" not in known.langpairs
    archive = tarred(dict(zip(known.langpairs["en-de"], (EN, DE), strict=True)))
    mirror.files[known.data[0].removeprefix("https:/")] = archive

    def read():
        settings = Settings("de", "en", "multi30k/2016", {}, [], None, Reading(*[None] * 4), None)
        scratch = tmp_path / str(len(mirror.requests))
        scratch.mkdir()
        request = Request(settings, {}, None, scratch, scratch, Events(tmp_path / "events"))
        return list(sacrebleu.read(request))

    with pytest.raises(DataError, match="its MD5 differs"):
        read()
    monkeypatch.setattr(known, "md5", [hashlib.md5(archive).hexdigest()])
    assert read() == [(de, en) for en, de in PAIRS]


def test_a_hub_dataset_is_read_at_its_recorded_revision(project, mirror):
    sha, api = "1" * 40, "/api/datasets/org/set"
    rows = "".join(json.dumps({"a": en, "b": de}) + "\n" for en, de in PAIRS).encode()
    info = {"id": "org/set", "sha": sha, "cardData": {"license": "mit"}}
    info["siblings"] = [{"rfilename": "train.jsonl"}]
    tree = [{"type": "file", "path": "train.jsonl", "size": len(rows), "oid": "2" * 40}]
    replies = {api: info, f"{api}/revision/{sha}": info, f"{api}/tree/{sha}": tree}
    mirror.files |= {path: json.dumps(reply).encode() for path, reply in replies.items()}
    mirror.files[f"/datasets/org/set/resolve/{sha}/train.jsonl"] = rows
    project.env |= {"HF_ENDPOINT": mirror.url, "HF_HOME": str(project.folder / "hub")}
    project.env["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
    project.env |= {"http_proxy": mirror.url, "no_proxy": "", "NO_PROXY": ""}  # for its subdomains
    mirror.files |= {mirror.url + path: content for path, content in mirror.files.items()}

    project.configure(["hfp_org/set:train:a:b"])
    tasks = project.run("--target", "dataset")
    assert tasks.pairs("dataset") == PAIRS
    assert tasks.stats("dataset")["fetched"] == {"org/set": sha}
    assert tasks.stats("dataset")["licence"] == "mit"

    project.configure(["hfp_org/set:train:a:b"], datasets={"mono-trg": ["hf_org/set:train:b"]})
    [text] = (task for task in project.run("--target", "dataset") if "-hf-" in task["label"])
    assert list(read_segments(tasks.output_of(text) / "text.zst")) == DE.splitlines()


def test_discovery_writes_a_config_without_the_test_sets(project, mirror, public_data):
    reply = json.loads((public_data / "formats/opus/opusapi-reply.en-ca.json").read_text())
    reply["corpora"].append({"corpus": "Tatoeba", "version": "v1", "alignment_pairs": ""})
    mirror.files["/opus.nlpl.eu/opusapi/"] = json.dumps(reply).encode()
    listing = '<!DOCTYPE html><a href="news.2024.ca.shuffled.deduped.gz">news</a>'
    mirror.files["/data.statmt.org/news-crawl/ca/"] = listing.encode()
    mirror.files["/data.hplt-project.org/three/sorted/cat_Latn.map"] = b"https://a.org/9_1.zst\n"
    said = project.mtgraph("init", "-o", "found.yml", "--src", "en", "--trg", "ca", "--discover")
    suggested = "  #   - news-crawl_news.2024\n  #   - hplt_mono/v3.0\n"
    assert suggested in (project.folder / "found.yml").read_text()
    assert "5,802,549" in said.stdout
    train = yaml.safe_load((project.folder / "found.yml").read_text())["datasets"]["train"]
    assert train == ["opus_CCAligned/v1", "opus_Books/v1"]
    project.mtgraph("check", "found.yml")


def test_a_modifier_changes_a_test_set(project, mirror):
    project.configure(["opus_Books/v1"], test=["flores_aug-upper_dev"])
    outputs = project.run("--target", "dataset").outputs("dataset")
    assert [(en.upper(), de.upper()) for en, de in PAIRS] in map(read_pairs, outputs)


@pytest.mark.parametrize("name", ["upper", "title", "typos", "punct", "inline-noise", "mix"])
def test_modifiers_are_seeded_and_spare_placeholders(name):
    pairs = [(f"{en[:-1]} %(name)s.", f"{de[:-1]} %(name)s.") for en, de in toy.pairs(100)]
    changed = list(modifiers.modified(pairs, name, seed=1))
    assert pairs != changed == list(modifiers.modified(pairs, name, seed=1))
    assert sum("%(name)s" in en and "%(name)s" in de for en, de in changed) == 100
