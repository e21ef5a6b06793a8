"""Starting from somebody's model, and handing ours to other programs."""

import io
import json
import shutil
import tarfile

import ctranslate2
import msgspec
import pytest
import sentencepiece
import torch
import transformers

from mtgraph.cli import models as commands
from mtgraph.config.settings.fetch_model import Settings
from mtgraph.errors import DataError, UsageError
from mtgraph.events import Events
from mtgraph.inference.decoders import huggingface as hub_decoder
from mtgraph.inference.decoders import native as native_decoder
from mtgraph.inference.decoders.base import Options
from mtgraph.inference.generation import generate
from mtgraph.models.architecture import Architecture
from mtgraph.models.exporters import huggingface as hub_exporter
from mtgraph.models.formats import marian_format
from mtgraph.models.networks import huggingface as hub_network
from mtgraph.models.networks.transformer import Transformer
from mtgraph.models.padding import Padded
from mtgraph.models.sources import huggingface as hub_source
from mtgraph.models.sources import native as native_source
from mtgraph.models.sources.base import Request
from mtgraph.models.tokenizers import prompting
from mtgraph.plan.experiment import experiment_of
from mtgraph.plan.load import load
from mtgraph.training.loss import summed_cross_entropy
from support import exports as exporting
from support import hub_models, toy
from support.project import TINY_TEACHER, Project
from support.server import serving

SOURCES, REFERENCES = map(list, zip(*toy.pairs(12, 2000), strict=True))


def settings(**given):
    return msgspec.convert(
        {"folder": "model", "address": None, "src": "en", "trg": "de"} | given, Settings
    )


def fetched(source, folder, local=None, **given):
    (work := folder / "work").mkdir(parents=True)
    events = Events(folder / "events")
    source.fetch(Request(settings(**given), local, folder / "model", work, work, events))
    return folder / "model"


def translations(decoder, model, scratch, lines=SOURCES, **options):
    scratch.mkdir()
    return decoder.create(model, Options(1, 1, scratch, **options)).translate(lines)


def by_transformers(folder, lines=SOURCES, token=None, **languages):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **languages)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    forced = {"forced_bos_token_id": tokenizer.convert_tokens_to_ids(token)} if token else {}
    given = tokenizer(lines, padding=True, return_tensors="pt")
    ids = model.generate(**given, num_beams=1, max_length=60, **forced)[:, 1 + bool(token) :]
    return [text.strip() for text in tokenizer.batch_decode(ids, skip_special_tokens=True)]


@pytest.mark.parametrize(
    ("family", "prefix", "options"),
    [
        ("opus-mt", ">>deu<< ", {}),
        ("m2m-100", "", {"token": "__de__", "src_lang": "en"}),
        ("nllb", "", {"token": "deu_Latn", "src_lang": "eng_Latn"}),
    ],
)
def test_a_tuned_model_translates_alike_in_torch_ctranslate2_and_transformers(
    tmp_path, family, prefix, options
):
    start = fetched(hub_source, tmp_path, hub_models.make(family, tmp_path / "given"))
    model = hub_network.load(start)
    network, (src, trg) = model.network, (model.tokenizers.src, model.tokenizers.trg)
    source, target = Padded.of(src.encode(SOURCES)), Padded.of(trg.encode(REFERENCES))
    optimizer = torch.optim.AdamW(network.parameters(), 0.01)
    expected = target.without_padding(target.ids)
    # Until every token is so sure that no processor's or library's rounding can change it.
    for _ in range(2000):
        hidden = network.decode(network.encode(source.ids, source.mask), target.ids)[target.mask]
        if network.logits(hidden).softmax(dim=1).gather(1, expected[:, None]).min() > 0.7:
            break
        optimizer.zero_grad()
        summed_cross_entropy(hidden, *network.output_layer(), expected, 0.0).backward()
        optimizer.step()
    model.save(tuned := tmp_path / "tuned")

    assert list(map(trg.decode, generate(network, src.encode(SOURCES)))) == REFERENCES
    assert translations(hub_decoder, tuned, tmp_path / "scratch") == REFERENCES
    assert by_transformers(tuned, [prefix + line for line in SOURCES], **options) == REFERENCES

    for form in ("ctranslate2", "huggingface"):
        folder = exporting.export(tuned, form, tmp_path / form, hub_exporter)
        assert exporting.by_python_snippet(folder, SOURCES) == REFERENCES
    # Both languages are still set in a copy.
    for kind in (transformers.AutoModelForSeq2SeqLM, transformers.AutoTokenizer):
        kind.from_pretrained(folder).save_pretrained(tmp_path / "copy")
    copied = transformers.AutoTokenizer.from_pretrained(tmp_path / "copy")
    assert copied(prefix + SOURCES[0]).input_ids == src.encode(SOURCES[:1])[0]
    shutil.copy(folder / "README.md", tmp_path / "copy")
    assert exporting.by_python_snippet(tmp_path / "copy", SOURCES) == REFERENCES


def test_a_language_that_the_model_lacks_borrows_a_token():
    pieces = ["a", "eng_Latn", "deu_Latn", "zho_Hans", "zho_Hant"]
    with pytest.raises(DataError, match=r"no token for gsw; set teacher.trg-token .* deu_Latn"):
        prompting.choose("m2m_100", pieces, settings(trg="gsw"))
    for given, token in [
        ({"trg": "gsw", "trg-token": "de"}, "deu_Latn"),
        ({"trg": "gsw", "trg-token": "deu_Latn"}, "deu_Latn"),
        ({"trg": "zh_hant"}, "zho_Hant"),
    ]:
        assert prompting.choose("m2m_100", pieces, settings(**given)).target_token == token


def test_a_model_with_only_pickled_weights_is_refused(tmp_path):
    given = hub_models.make("nllb", tmp_path / "given")
    (given / "model.safetensors").rename(given / "pytorch_model.bin")
    with pytest.raises(DataError, match="opens no pickles"):
        fetched(hub_source, tmp_path, given)


def scores(tasks):
    files = (folder / "metrics.json" for folder in tasks.outputs("evaluate"))
    return {(m := json.loads(path.read_text()))["model"]: m["chrf"]["score"] for path in files}


@pytest.mark.downloads
def test_t5_is_used_as_it_is_without_training_data(project):
    test = project.write_pairs("test", toy.pairs(12, 2000))
    project.configure([], test=[test], teacher={"model": "hf:google-t5/t5-small"})
    tasks = project.run()
    assert tasks.kinds("done") == {
        "dataset",
        "merge",
        "pretrained",
        "decode",
        "evaluate",
        "nearest",
        "lookup",
        "export",
        "report",
    }
    assert scores(tasks)["pretrained"] > 55
    assert f"hf:google-t5/t5-small@{tasks.stats('pretrained')['revision']}" in tasks.stderr

    lines = [*SOURCES[:4], "", "Delete <b>%(count)d</b> files from {folder}?"]
    model = tasks.output("pretrained") / "model"
    output = project.mtgraph("translate", model, "--beam-size=1", stdin="\n".join(lines)).stdout
    *plain, blank, marked = output.splitlines()
    prompts = [f"translate English to German: {line}" for line in SOURCES[:4]]
    assert plain == by_transformers(tasks.output("export") / "huggingface", prompts)
    for form in ("ctranslate2", "huggingface"):
        assert exporting.by_python_snippet(tasks.output("export") / form, SOURCES[:1]) == plain[:1]
    assert blank == ""
    assert all(part in marked for part in ("<b>", "%(count)d", "</b>", "{folder}", "Dateien"))


@pytest.mark.long(minutes=2)
def test_a_hugging_face_model_is_fine_tuned_and_tuned_and_its_start_is_the_baseline(project):
    hub_models.make("nllb", project.folder / "start")
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(1000)), "trusted": True}],
        teacher={
            "model": "hf:start",
            "epochs": 8,
            "batch-tokens": 400,
            "learning-rate": 0.01,
            "dropout": 0,
        },
        rl={"steps": 1, "prompts": 2},
        export={"formats": []},
        resources={"cores": 1},
    )
    found = scores(project.run())
    assert found["pretrained"] < 30
    assert min(found["train-teacher"], found["rl-finetune"]) > 60


@pytest.fixture(scope="module", params=[False, True], ids=["shared", "split"])
def exported(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("native"))
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(800)), "trusted": True}],
        experiment={"spm-vocab-size": 400, "spm-vocab-split": request.param},
        teacher=TINY_TEACHER | {"epochs": 4},
        resources={"cores": 1},
    )
    tasks = project.run("--target=export")
    model = tasks.output("train-teacher") / "model"
    expected = translations(native_decoder, model, project.folder / "scratch")
    assert len(set(expected)) > 8
    return model, tasks.output("export"), expected


def test_each_export_translates_alike_in_its_own_library(exported, tmp_path):
    model, exports, expected = exported
    assert by_transformers(exports / "huggingface") == expected

    vocabularies = sorted((exports / "ctranslate2").glob("*.spm"))
    src, trg = (sentencepiece.SentencePieceProcessor(str(vocabularies[i])) for i in (0, -1))
    results = ctranslate2.Translator(str(exports / "ctranslate2")).translate_batch(
        [[*src.encode(line, out_type=str), "</s>"] for line in SOURCES], beam_size=1
    )
    assert [trg.decode(result.hypotheses[0]) for result in results] == expected

    quantised = translations(native_decoder, model, tmp_path / "int8", int8=True)
    assert sum(map(str.__eq__, quantised, expected)) >= 10


def test_the_readme_has_the_runs_scores_also_from_the_command(exported, tmp_path):
    model, exports, _ = exported
    [path] = model.parents[3].glob("evaluate/*/output/metrics.json")
    readme = (exports / "marian/README.md").read_text()
    assert f" {json.loads(path.read_text())['chrf']['score']:.1f} |" in readme
    work_dir = model.parents[4]
    commands.export("run:latest", tmp_path / "run", commands.Form.MARIAN, work_dir=work_dir)
    assert (tmp_path / "run/README.md").read_text() == readme
    commands.export(str(model), tmp_path / "folder", commands.Form.MARIAN)
    assert "No scores came with this model" in (tmp_path / "folder/README.md").read_text()


@pytest.mark.parametrize("way", ["folder", "archive", "marian", "npz"])
def test_a_model_at_a_url_arrives_whole(exported, tmp_path, way):
    model, exports, _ = exported
    files = {f"/folder/{path.name}": path.read_bytes() for path in model.iterdir()}
    for path in (exports / "marian").iterdir():  # under the names that Mozilla's pipeline gives
        name = path.name.replace(".src.", ".en.").replace(".trg.", ".de.")
        files[f"/marian/{name.replace('model.npz', 'final.model.npz.best-chrf.npz')}"] = (
            path.read_bytes()
        )
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.add(model, "model")
    files["/model.tar.gz"] = packed.getvalue()
    paths = {"archive": "model.tar.gz", "npz": "marian/final.model.npz.best-chrf.npz"}
    with serving(files) as server:
        address = f"{server.url}/{paths.get(way, f'{way}/')}"
        arrived = fetched(native_source, tmp_path, address=address)
        with pytest.raises(DataError, match="its sha256 is"):
            fetched(native_source, tmp_path / "pinned", address=address, sha256="0" * 64)
    assert {p.name: p.read_bytes() for p in arrived.iterdir()} == {
        p.name: p.read_bytes() for p in model.iterdir()
    }


def test_a_marian_model_with_a_foreign_vocabulary_is_fine_tuned(project):
    """Such a vocabulary has no slots for placeholders."""
    (start := project.folder / "start").mkdir()
    pairs = [(f"{src} %s", f"{trg} %s") for src, trg in toy.pairs(200)] + toy.pairs(600, 200)
    with (start / "vocab.spm").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([line for pair in pairs for line in pair] + ["X1 X1X"] * 99),
            model_writer=file,
            vocab_size=130,
            eos_id=0,
            unk_id=1,
            bos_id=-1,
            minloglevel=2,
        )
    shape = Architecture(130, 1, 1, width=32, feed_forward=64, heads=4)
    marian_format.write(shape, Transformer(shape).weights(), start / "model.npz")
    project.configure(
        [{"name": project.write_pairs("train", pairs), "trusted": True}],
        teacher={
            "model": "start",
            "epochs": 8,
            "batch-tokens": 400,
            "learning-rate": 0.01,
            "optimizer": "muon",
        },
        resources={"cores": 1},
    )
    model = project.run("--target=train-teacher").output("train-teacher") / "model"
    [line] = translations(
        native_decoder, model, project.folder / "scratch", [f"{SOURCES[0]} {{0}}"]
    )
    assert line.endswith(". {0}")

    shutil.copy(project.folder / "train.en", start / "model.npz")
    assert "not a whole Marian model" in project.run("--target=pretrained", status=1).stderr


@pytest.mark.parametrize(
    ("teacher", "message"),
    [
        ({"model": "nanoo"}, 'unknown model "nanoo"; did you mean "nano"?'),
        ({"model": "google-t5/t5-small"}, 'did you mean "hf:google-t5/t5-small"?'),
        ({"model": "hf:a/b", "width": 64}, "teacher.width: the pretrained model decides this"),
        ({"model": "hf:a/b", "engine": "marian"}, "Marian cannot train a Hugging Face model"),
        (
            {"model": "hf:a/b", "epochs": 0, "dropout": 0},
            "teacher.dropout: the model is used as it is",
        ),
        ({"model": "nano", "prefix": "x"}, "teacher.prefix has no meaning"),
        ({"epochs": 0}, "only a pretrained model can be used as it is"),
    ],
)
def test_settings_that_cannot_work_are_explained(project, teacher, message):
    project.configure(["opus_Books/v1"], teacher=teacher)
    with pytest.raises(UsageError) as error:
        load(str(project.folder / "run.yml"))
    assert message in str(error.value)


@pytest.mark.parametrize(("mode", "trains"), [("init", True), ("use", False)])
def test_mozillas_continuation_names_the_start(project, mode, trains):
    teacher = {"urls": ["https://example.com/teacher0/"], "mode": mode, "type": "default"}
    vocabulary = dict.fromkeys(["src", "trg"], "https://example.com/vocab.spm")
    continuation = {"models": {"teacher": teacher}, "vocab": vocabulary}
    project.configure(["opus_Books/v1"], continuation=continuation, **{"marian-args": {}})
    config = load(str(project.folder / "run.yml"))
    stage = experiment_of(config).teacher
    assert stage.start.settings.address == teacher["urls"][0]
    assert stage.start.settings.vocabulary == list(vocabulary.values())
    assert bool(stage.trainings) == trains
