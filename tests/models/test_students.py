"""The SSRU, the alignment head, the shortlist, and the quantised model in all its forms."""

import dataclasses
import gzip
import hashlib
import json

import numpy as np
import pytest
import safetensors.numpy
import torch
from hypothesis import given
from hypothesis import strategies as st

from mtgraph import versioned
from mtgraph.config.settings import fetch_model
from mtgraph.config.settings import quantize as quantize_settings
from mtgraph.digest.code import code_of
from mtgraph.errors import DataError, UsageError
from mtgraph.events import Events
from mtgraph.inference.decoders import native as decoder
from mtgraph.inference.decoders.base import Options
from mtgraph.models import device, quantizing
from mtgraph.models.copyable import with_copyable_pieces
from mtgraph.models.exporters import native as exporter
from mtgraph.models.exporters.base import export_whole
from mtgraph.models.formats import bergamot_format, description, marian_binary, marian_format
from mtgraph.models.formats.int8_weights import Int8Matrix
from mtgraph.models.formats.native_folder import WEIGHTS, StoredModel
from mtgraph.models.formats.shortlist import Shortlist
from mtgraph.models.networks import native as networks
from mtgraph.models.padding import Padded
from mtgraph.models.sources import native as source
from mtgraph.models.sources.base import Request
from mtgraph.models.tokenizers.slots import SLOTS
from mtgraph.steps import quantize
from mtgraph.steps.job import Job
from mtgraph.training.data.tokens import Part, TokenizedCorpus, TokenizedData
from support import students, toy
from support.server import serving

DECODERS = ["self-attention", "ssru"]
SOURCES, REFERENCES = map(list, zip(*toy.pairs(20, 2100), strict=True))


def batch_for(model):
    pairs = students.encoded(model.vocabularies, [("Hi", "Hallo"), *toy.pairs(2)])
    return map(Padded.of, zip(*pairs, strict=True))


def saved(model, parent):
    model.save(parent / "model")
    return parent / "model"


def exported(model, form, parent):
    export_whole(exporter, saved(model, parent), form, parent / form, int8=False)
    return parent / form


def fetched(parent, local=None, address=None):
    (scratch := parent / "fetching").mkdir()
    settings = fetch_model.Settings("model", address, src="en", trg="de", needs_pair=True)
    output = parent / "fetched"
    source.fetch(Request(settings, local, output, scratch, scratch, Events(scratch / "events")))
    return StoredModel.load(output)


def assert_same_weights(model, other):
    assert model.architecture == other.architecture
    np.testing.assert_equal(model.weights, other.weights)


@torch.no_grad()
def test_an_ssru_decodes_step_by_step_as_at_once_while_its_rows_move():
    model = students.untrained("ssru", noise=0.1)
    network, (sources, targets) = networks.trainable(model).network, batch_for(model)
    state = network.encode(sources.ids, sources.mask)
    whole, rows = network.decode(state, targets.ids), torch.arange(3)
    for position in range(targets.ids.shape[1]):
        previous = targets.ids[rows, position - 1] if position else None
        torch.testing.assert_close(network.decode_next(state, previous), whole[rows, position])
        state, rows = state.select(torch.tensor([1, 2, 0])), rows[[1, 2, 0]]


@pytest.mark.parametrize("kind", DECODERS)
@torch.no_grad()
def test_the_alignment_is_what_the_last_layers_first_head_attends_by(kind):
    model = students.untrained(kind, noise=0.1)
    network, (sources, targets) = networks.trainable(model).network, batch_for(model)
    mixed = []
    network.decoder[-1].context.output.register_forward_pre_hook(lambda _, x: mixed.append(x[0]))
    state = network.encode(sources.ids, sources.mask)
    hidden, alignment = network.decode_aligned(state, targets.ids)
    values = state.source[-1][1][:, 0]
    torch.testing.assert_close(alignment.exp() @ values, mixed[0][..., : values.shape[-1]])
    torch.testing.assert_close(hidden, network.decode(state, targets.ids))
    with torch.autocast("cpu", torch.bfloat16):
        _, alignment = network.decode_aligned(network.encode(*sources[:2]), targets.ids)
    assert alignment.dtype == torch.float32
    assert alignment.isfinite().all()


@pytest.mark.parametrize("form", ["ctranslate2", "huggingface"])
def test_programs_without_an_ssru_refuse_it(tmp_path, form):
    with pytest.raises(UsageError, match="cannot run a decoder with an SSRU"):
        exported(students.untrained("ssru"), form, tmp_path)
    assert not (tmp_path / form).exists()


def test_the_decoders_digest_covers_the_search_that_it_imports_late():
    assert "mtgraph.inference.beam_search" in code_of([decoder.__name__]).modules
    assert "torch" in code_of([decoder.__name__]).libraries


@given(st.lists(st.lists(st.integers(0, 2**32 - 1), max_size=5), max_size=5), st.integers(1, 60))
def test_a_shortlist_is_read_as_it_was_written_and_never_in_part(tmp_path_factory, rows, cut):
    path = tmp_path_factory.getbasetemp() / "shortlist.bin"
    Shortlist.of(rows, first=7, best=9).save(path)
    loaded = Shortlist.load(path)
    assert (len(loaded), loaded.first, loaded.best) == (len(rows), 7, 9)
    assert [loaded.targets(i).tolist() for i in range(len(rows))] == [sorted({*r}) for r in rows]
    path.write_bytes(path.read_bytes()[:-cut])
    with pytest.raises(DataError, match="shortlist"):
        Shortlist.load(path)


@pytest.mark.parametrize("split", [False, True])
def test_an_empty_shortlist_still_allows_what_must_be_copied(split):
    pieces = students.vocabularies(split)
    listed = with_copyable_pieces(Shortlist.of([[]] * len(pieces.src), first=0), pieces)

    def allows(source, target):
        allowed = np.concatenate([listed.targets(id_) for id_ in pieces.src.encode([source])[0]])
        return set(pieces.trg.encode([target])[0]) <= set(allowed)

    assert allows("", f"{SLOTS[0]}{SLOTS[-1]} 12,5 %. 東京")
    assert allows("ran", "ran")
    assert not allows("", "Der Lehrer")


@pytest.mark.parametrize("kind", DECODERS)
def test_a_quantised_model_translates_within_its_shortlist(tmp_path, kind):
    def translate(model, name, threads=1):
        (scratch := tmp_path / name).mkdir()
        return decoder.create(saved(model, scratch), Options(2, threads, scratch)).translate(
            SOURCES
        )

    model = students.trained(kind)
    assert translate(students.quantized(model), "whole", threads=2) == REFERENCES
    listed, pieces = students.shortlist(model.vocabularies), model.vocabularies
    blocked = pieces.trg.encode(["Schwester"])[0][:-1]
    rows = [np.setdiff1d(listed.targets(id_), blocked) for id_ in range(len(listed))]
    translations = translate(students.quantized(model, Shortlist.of(rows, first=0)), "part")
    for translation, reference in zip(translations, REFERENCES, strict=True):
        assert (translation == reference) == ("Schwester" not in reference)


def test_the_step_stores_8_bits_whatever_the_threads(tmp_path):
    model = students.untrained("ssru", noise=0.1)
    (inputs := tmp_path / "inputs").mkdir()
    model.save(inputs / "model")
    students.shortlist(model.vocabularies).save(inputs / "shortlist.bin")
    segments = [ids for pair in students.encoded(model.vocabularies, toy.pairs(99)) for ids in pair]
    sets = []
    for name in ("training", "validation"):
        (folder := inputs / "tokens" / name).mkdir(parents=True)
        np.concatenate(segments).astype(np.int32).tofile(folder / "ids")
        np.cumsum([0, *map(len, segments)]).tofile(folder / "bounds")
        sets.append(TokenizedCorpus(folder, [Part(0, 99, 999, 1.0)], 0, 0))
    TokenizedData(99, *sets).describe(inputs / "tokens")
    for threads in (1, 2):
        (out := tmp_path / str(threads)).mkdir()
        job = Job(inputs, out, out, out, threads, 0, {}, Events(tmp_path / "events"))
        with device.borrowed():
            quantize.run(quantize_settings.Settings("en", "de"), job)

    stored = (out / "model" / WEIGHTS).read_bytes()
    assert stored == (tmp_path / "1/model" / WEIGHTS).read_bytes()
    assert {a.dtype for a in safetensors.numpy.load(stored).values() if a.ndim == 2} == {
        np.dtype("i1")
    }
    parameters = sum(p.numel() for p in networks.trainable(model).network.parameters())
    stats = {"parameters": parameters, "model-bytes": len(stored)}
    assert json.loads((out / "stats.json").read_bytes()) == stats
    for name, weights in StoredModel.load(out / "model").weights.items():
        half_a_step = np.abs(weights).max() / 254
        np.testing.assert_allclose(weights, model.weights[name], atol=1.001 * half_a_step)


def test_older_releases_refuse_only_what_they_cannot_read(tmp_path):
    model = students.untrained()
    assert model.described.format == 2
    assert students.untrained("ssru").described.format == 3
    description.record_training(folder := saved(students.quantized(model), tmp_path))
    with pytest.raises(DataError, match="upgrade mtgraph"):
        versioned.decode((folder / "model.json").read_bytes(), description.Description, 2, folder)


def test_a_model_that_is_trained_further_is_no_longer_quantised(tmp_path):
    model = students.quantized(students.untrained())
    tuned = networks.load(saved(model, tmp_path))
    with torch.no_grad():
        tuned.network.embedding.weight[0, 0] += 1e-4
    tuned.save(tmp_path / "tuned")
    loaded = StoredModel.load(tmp_path / "tuned")
    assert (loaded.quantization, loaded.described.format) == (None, 2)
    np.testing.assert_equal(loaded.weights, tuned.network.weights())
    assert not dataclasses.replace(model, weights=loaded.weights).described.quantized


def test_a_damaged_or_foreign_shortlist_is_refused(tmp_path):
    folder = saved(students.quantized(students.untrained()), tmp_path)
    Shortlist.of([[1]]).save(folder / "shortlist.bin")
    with pytest.raises(DataError, match="another vocabulary"):
        StoredModel.load(folder)
    (folder / "shortlist.bin").unlink()
    with pytest.raises(DataError, match="damaged"):
        StoredModel.load(folder)


def test_a_quantised_model_is_fetched_whole_from_a_url(tmp_path):
    folder = saved(students.quantized(students.untrained()), tmp_path)
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    with serving({f"/model/{name}": content for name, content in files.items()}) as server:
        fetched(tmp_path, address=f"{server.url}/model")
    assert {path.name: path.read_bytes() for path in (tmp_path / "fetched").iterdir()} == files


def test_an_ssru_comes_back_from_marians_form(tmp_path):
    model = students.untrained("ssru", split=True, noise=0.1)
    assert_same_weights(fetched(tmp_path, exported(model, "marian", tmp_path)), model)


@pytest.mark.parametrize(("kind", "split"), [("ssru", False), ("self-attention", True)])
def test_a_model_comes_back_from_a_gzipped_bergamot_folder(tmp_path, kind, split):
    model = students.quantized(students.untrained(kind, split, noise=0.1))
    assert len(model.vocabularies.trg) % 8, "the export must have rows to pad"
    folder = exported(model, "bergamot", tmp_path)
    for path in list(folder.iterdir()):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert_same_weights(fetched(tmp_path, folder), model)


@pytest.mark.slow
def test_the_export_of_the_tiny_shape_has_mozillas_names_and_counts(tmp_path):
    sizes = {"encoder_layers": 6, "width": 256, "feed_forward": 1536, "heads": 8}
    model = students.untrained("ssru", **sizes)
    pairs = students.encoded(model.vocabularies, toy.pairs(2))
    model = quantizing.quantize(model, students.shortlist(model.vocabularies), pairs)
    folder = exported(model, "bergamot", tmp_path)
    names = ["lex.50.50.ende.s2t.bin", "metadata.json", "model.ende.intgemm.alphas.bin"]
    assert sorted(path.name for path in folder.iterdir()) == [*names, "vocab.ende.spm"]
    metadata, binary = (
        json.loads((folder / names[1]).read_bytes()),
        (folder / names[2]).read_bytes(),
    )
    assert (metadata["architecture"], metadata["byteSize"]) == ("tiny", len(binary))
    assert metadata["hash"] == hashlib.sha256(binary).hexdigest()
    # Mozilla's figures for its tiny en-de model, less the rows that this vocabulary lacks.
    fewer = 32_000 - metadata["modelConfig"]["dim-vocabs"][1]
    assert metadata["modelStatistics"] == {
        "decoder_bytes": 2_524_224 - 4 * fewer,
        "decoder_parameters": 2_400_528 - fewer,
        "embeddings_bytes": 8_192_000 - 256 * fewer,
        "encoder_bytes": 6_383_760,
        "encoder_parameters": 6_314_532,
        "parameters": 16_907_062 - 257 * fewer,
    }


def test_only_a_quantised_model_has_a_bergamot_form(tmp_path):
    with pytest.raises(UsageError, match="add a `student` section"):
        exported(students.untrained(), "bergamot", tmp_path)


def test_a_shape_that_the_engine_refuses_is_not_exported(tmp_path):
    with pytest.raises(UsageError, match=r"multiple of 64.* 96; change student.feed-forward"):
        exported(students.quantized(students.untrained(feed_forward=96)), "bergamot", tmp_path)


@given(st.data())
def test_a_damaged_bin_is_an_error_of_the_data(data):
    items = {
        "Wemb": Int8Matrix.of(np.eye(8, dtype=np.float32)),
        **marian_format.configuration_item({"tied-embeddings-all": True}),
    }
    content = bytearray(marian_binary.encode(items))
    content[data.draw(st.integers(0, 150))] = data.draw(st.integers(0, 255))
    with pytest.raises(DataError):
        bergamot_format.read(bytes(content[: data.draw(st.sampled_from([None, 10, 100, 600]))]))
