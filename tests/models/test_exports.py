"""Each export, as the people use it who have only its folder."""

import ast
import json

import ctranslate2
import numpy as np
import pytest
import torch
import transformers
from markdown_it import MarkdownIt

from mtgraph.config.settings.fetch_model import Settings
from mtgraph.events import Events
from mtgraph.inference.decoders import huggingface as hub_decoder
from mtgraph.inference.decoders.base import Options
from mtgraph.models.exporters import huggingface as hub_exporter
from mtgraph.models.formats import ctranslate2_from_native
from mtgraph.models.networks import huggingface as hub_network
from mtgraph.models.networks.native import trainable
from mtgraph.models.padding import Padded
from mtgraph.models.sources import huggingface as hub_source
from mtgraph.models.sources.base import Request
from mtgraph.plan import graph, load
from support import exports, hub_models, students, toy

SOURCES, REFERENCES = map(list, zip(*toy.pairs(8, 2100), strict=True))
both_vocabularies = pytest.mark.parametrize("split", [False, True], ids=["shared", "split"])


def exported(model, form, parent, **options):
    model.save(parent / "model")
    return exports.export(parent / "model", form, parent / form, **options)


def as_start(folder, parent, **given):
    """Fetch a folder as `teacher.model: hf:FOLDER` does."""
    (work := parent / "work").mkdir(parents=True)
    settings = Settings("model", None, src="en", trg="de", **given)
    hub_source.fetch(Request(settings, folder, parent / "model", work, work, Events(work / "log")))
    return parent / "model"


def saved_again(folder, copy):
    for kind in (transformers.AutoModelForSeq2SeqLM, transformers.AutoTokenizer):
        kind.from_pretrained(folder).save_pretrained(copy)
    (copy / "README.md").write_bytes((folder / "README.md").read_bytes())
    return copy


@both_vocabularies
@pytest.mark.parametrize("form", ["ctranslate2", "huggingface"])
@pytest.mark.parametrize("quantized", [False, True], ids=["float", "quantized"])
def test_the_snippet_translates(tmp_path, form, split, quantized):
    model = students.trained(split=split)
    model = students.quantized(model) if quantized else model
    folder = exported(model, form, tmp_path, int8=quantized)
    assert exports.by_python_snippet(folder, SOURCES) == REFERENCES


@both_vocabularies
@pytest.mark.parametrize(
    ("int8", "tolerance", "tolerance_of_eos"), [(False, 0.02, 1e-5), (True, 0.1, 0.003)]
)
def test_ctranslate2_scores_alike_with_and_without_eos(
    tmp_path, split, int8, tolerance, tolerance_of_eos
):
    model = students.untrained(split=split, noise=0.1, encoder_layers=6)
    folder = exported(model, "ctranslate2", tmp_path, int8=int8)
    (plain := tmp_path / "plain").mkdir()
    ctranslate2_from_native.convert(model, plain)
    src, trg = model.vocabularies.src, model.vocabularies.trg
    sources = [src.pieces_of(ids[:-1]) for ids in src.encode(["the", *SOURCES, " ".join(SOURCES)])]
    targets = [trg.pieces_of(ids[:-1]) for ids in trg.encode(["der", *REFERENCES, REFERENCES[0]])]

    def scores(path, ends):
        ended = [source + ["</s>"] * count for source, count in zip(sources, ends, strict=True)]
        results = ctranslate2.Translator(str(path), intra_threads=1).score_batch(ended, targets)
        return np.concatenate([result.log_probs for result in results])

    expected, without = scores(plain, [1] * 10), scores(folder, [0] * 10)
    assert np.abs(without - expected).mean() < tolerance
    for ends in ([1] * 10, [0, 1] * 5):
        assert np.abs(scores(folder, ends) - without).mean() < tolerance_of_eos
    assert np.abs(scores(plain, [2] * 10) - expected).mean() > 0.005, "a second </s> must matter"


def test_an_empty_source_stays_empty_with_and_without_eos(tmp_path):
    folder = exported(students.untrained(noise=0.1), "ctranslate2", tmp_path)
    results = ctranslate2.Translator(str(folder)).translate_batch([[], ["</s>"]])
    assert [result.hypotheses for result in results] == [[[]], [[]]]


@both_vocabularies
@torch.no_grad()
def test_the_auto_and_the_marian_classes_score_alike_and_saving_loses_nothing(tmp_path, split):
    model = students.untrained(split=split, noise=0.1)
    folder, network = exported(model, "huggingface", tmp_path), trainable(model).network
    pairs = students.encoded(model.vocabularies, toy.pairs(4))
    source, target = map(Padded.of, zip(*pairs, strict=True))
    expected = network.logits(network.decode(network.encode(source.ids, source.mask), target.ids))

    def logits(kind, path):
        tokenizer = transformers.MarianTokenizer.from_pretrained(path)
        given = tokenizer([text for text, _ in toy.pairs(4)], padding=True, return_tensors="pt")
        return kind.from_pretrained(path)(**given, labels=target.ids).logits[
            ..., : expected.shape[2]
        ]

    automatic = logits(transformers.AutoModelForSeq2SeqLM, folder)
    torch.testing.assert_close(automatic, expected, atol=0.02, rtol=0)
    marian = logits(transformers.MarianMTModel, folder)
    torch.testing.assert_close(marian, expected, atol=1e-3, rtol=0)
    copy = saved_again(folder, tmp_path / "copy")
    assert torch.equal(logits(transformers.AutoModelForSeq2SeqLM, copy), automatic)


@pytest.mark.parametrize("is_copy", [False, True], ids=["export", "saved-again"])
def test_an_export_is_a_start_that_is_exported_again(tmp_path, is_copy):
    folder = exported(students.trained(), "huggingface", tmp_path)
    folder = saved_again(folder, tmp_path / "copy") if is_copy else folder
    hub_network.load(as_start(folder, tmp_path / "start")).save(tuned := tmp_path / "tuned")
    assert hub_decoder.create(tuned, Options(1, 1, tmp_path / "start/work")).translate(SOURCES) == (
        REFERENCES
    )
    again = exports.export(tuned, "huggingface", tmp_path / "again", hub_exporter)
    copy = saved_again(again, tmp_path / "last")
    assert json.loads((copy / "config.json").read_text())["model_type"] == "bart"
    assert exports.by_python_snippet(copy, SOURCES) == REFERENCES


def test_a_model_with_transformers_own_positions_gets_no_twin(tmp_path):
    start = as_start(hub_models.make("opus-mt", tmp_path / "given"), tmp_path)
    hub_network.load(start).save(tuned := tmp_path / "tuned")
    folder = exports.export(tuned, "huggingface", tmp_path / "out", hub_exporter)
    assert json.loads((folder / "config.json").read_text())["model_type"] == "marian"


def test_a_prefix_stays_text_in_the_snippet(tmp_path):
    prefix = "it's \"\\\n```\n{{ 1 }} "
    start = as_start(hub_models.make("nllb", tmp_path / "given"), tmp_path, prefix=prefix)
    code = exports.snippet(exports.export(start, "huggingface", tmp_path / "out", hub_exporter))
    assert prefix in [
        node.value for node in ast.walk(ast.parse(code)) if type(node) is ast.Constant
    ]


def test_a_test_sets_name_stays_text_in_the_table(tmp_path):
    name = "a|b `c` <script>\n[d](e)"
    scores = [{"dataset": name, "chrf": {"score": 51.26, "signature": "nrefs:1|case:mixed"}}]
    folder = exported(students.untrained(), "marian", tmp_path, scores=scores)
    page = MarkdownIt().enable("table").render((folder / "README.md").read_text())
    assert "<code>en</code> → <code>de</code>" in page
    assert "<td><code>a|b `c` &lt;script&gt; [d](e)</code></td>" in page
    assert ">51.3</td>" in page
    assert "nrefs:1|case:mixed" in page


@pytest.mark.parametrize(
    ("sections", "expected"),
    [
        ({}, {"train-teacher": "teacher", "train-teacher-2": "teacher-2"}),
        ({"rl": {"steps": 1}}, {"rl-finetune": "rl"}),
        ({"student": {"model": "nano"}}, {"quantize": "quantized"}),
    ],
)
def test_the_task_reads_the_scores_of_what_may_be_the_final_model(project, sections, expected):
    train = [project.write_pairs("train", toy.pairs(20))]
    project.configure(train, experiment={"teacher-ensemble": 2}, **sections)
    tasks = graph.target_tasks(load.load(str(project.folder / "run.yml")))
    [inputs] = [task.step.inputs for task in tasks if task.kind == "export"]
    scores = {name.split("/")[1]: own.task for name, own in inputs.items() if "scores/" in name}
    assert scores.keys() == expected.keys()
    assert all(scores[name].startswith(f"evaluate-{slug}-") for name, slug in expected.items())
    assert ("choose-teacher/stats.json" in inputs) == (not sections)
