"""Models on the Hub that are not ready to load: with only pickles, or with parts missing."""

import json
from types import SimpleNamespace

import huggingface_hub
import pytest
import safetensors.torch
import transformers

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.frames import frame_of
from mtgraph.errors import DataError, TransientError
from mtgraph.events import Events
from mtgraph.filters.scorers import embedding
from mtgraph.filters.scorers.base import ScorerContext
from mtgraph.metrics import comet_files
from mtgraph.models.formats import huggingface_folder
from mtgraph.models.sources import encoder
from mtgraph.models.sources.base import Request
from mtgraph.tools import hub, weights
from support import hub_models, hub_server, toy

BOT = "SFconvertbot"
NAME = "someone/model"


@pytest.fixture
def server(tmp_path, monkeypatch, project):
    with hub_server.serving() as served:
        constants = huggingface_hub.constants
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, served.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", served.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        project.env |= {"HF_ENDPOINT": served.url, "HF_HOME": str(tmp_path / "home")}
        yield served


def test_a_model_with_only_pickles_gets_its_converted_weights(server, project, tmp_path):
    files = hub_server.files_of(hub_models.make("opus-mt", tmp_path / "given"))
    converted = files.pop("model.safetensors")
    repository = server.create(NAME)
    commit = repository.commit(files | {"pytorch_model.bin": b"a pickle"})
    conversion = repository.pull_request(BOT, {"model.safetensors": converted})

    test = project.write_pairs("test", toy.pairs(3))
    project.configure([], test=[test], teacher={"model": f"hf:{NAME}@{commit}"})
    tasks = project.run("--target", "pretrained")
    assert (tasks.output("pretrained") / "model/model.safetensors").read_bytes() == converted
    stats = tasks.stats("pretrained")
    assert (stats["revision"], stats["weights-revision"]) == (commit, conversion)
    assert "pytorch_model.bin" not in server.downloads


def test_only_the_bots_conversion_of_the_same_pickles_is_taken(server, tmp_path):
    repository = server.create(NAME)
    old = repository.commit({"config.json": b"old", "pytorch_model.bin": b"old"})
    repository.pull_request(BOT, {"model.safetensors": b"old"})
    repository.commit({"pytorch_model.bin": b"new"})
    repository.pull_request("a-stranger", {"model.safetensors": b"who knows"})
    repository.pull_request(BOT, {"model.safetensors": b"deleted"})
    del repository.refs["refs/pr/3"]
    repository.pull_request(BOT, {"model.safetensors": b"new"})
    new = repository.commit({"config.json": b"new"})  # later than the conversion

    for commit, content in [(old, b"old"), (new, b"new")]:
        settings, events = SimpleNamespace(address=NAME, revision=commit), Events(tmp_path / "log")
        encoder.fetch(Request(settings, tmp_path, tmp_path / commit, tmp_path, tmp_path, events))
        expected = {"config.json": content, "model.safetensors": content}
        assert hub_server.files_of(tmp_path / commit) == expected

    unconverted = repository.commit({"pytorch_model.bin": b"newest"})
    assert hub.add_converted_weights(NAME, unconverted, tmp_path / "none") is None


def test_a_sharded_conversion_comes_with_its_index(server, tmp_path):
    repository = server.create(NAME)
    commit = repository.commit({f"pytorch_model-{n}.bin": bytes([n]) for n in (1, 2)})
    shards = {f"model-{n}.safetensors": bytes([n]) for n in (1, 2)}
    shards["model.safetensors.index.json"] = b"{}"
    repository.pull_request(BOT, shards)
    assert hub.add_converted_weights(NAME, commit, tmp_path / "model")
    assert hub_server.files_of(tmp_path / "model") == shards


def test_a_hub_that_cannot_be_reached_is_a_transient_error(monkeypatch, tmp_path):
    with hub_server.serving() as closed:
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", closed.url)
    with pytest.raises(TransientError, match=f"cannot fetch {NAME}"):
        hub.add_converted_weights(NAME, "0" * 40, tmp_path)


def without(folder, part):
    path = folder / "model.safetensors"
    tensors = safetensors.torch.load(path.read_bytes())
    kept = {name: tensor for name, tensor in tensors.items() if part not in name}
    assert len(kept) < len(tensors)
    path.write_bytes(safetensors.torch.save(kept, {"format": "pt"}))


@pytest.mark.parametrize("family", hub_models.FAMILIES)
def test_a_model_that_lacks_a_layers_weights_is_refused(tmp_path, family):
    folder = hub_models.make(family, tmp_path / "given")
    huggingface_folder.model(folder, huggingface_folder.config(folder))
    without(folder, "decoder.layers.0.fc1")
    with pytest.raises(DataError, match=r"2 of the model's weights .*decoder.layers.0.fc1.bias"):
        huggingface_folder.model(folder, huggingface_folder.config(folder))


@pytest.mark.parametrize(
    ("change", "weight"),
    [({"encoder_layers": 2}, "encoder.layers.1"), ({"encoder_ffn_dim": 64}, "layers.0.fc1")],
)
def test_a_config_that_does_not_fit_its_weights_is_refused(tmp_path, change, weight):
    folder = hub_models.make("m2m-100", tmp_path / "given")
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(DataError, match=weight):
        huggingface_folder.model(folder, huggingface_folder.config(folder))


def test_an_encoder_may_lack_its_pooler_and_nothing_else(tmp_path):
    config = transformers.BertConfig(
        vocab_size=8, hidden_size=4, num_hidden_layers=1, num_attention_heads=1, intermediate_size=4
    )
    transformers.BertModel(config).save_pretrained(tmp_path)
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n")
    context = ScorerContext(LanguagePair("en", "de"), tmp_path, tmp_path, None, 0, None)
    without(tmp_path, "pooler")
    weights.load_whole(transformers.AutoModel, tmp_path)
    assert next(embedding.score(context, [frame_of([("a", "a")])])) == pytest.approx([1])
    without(tmp_path, "query")
    with pytest.raises(DataError, match="query"):
        weights.load_whole(transformers.AutoModel, tmp_path)
    with pytest.raises(DataError, match="query"):
        next(embedding.score(context, [frame_of([("a", "a")])]))


@pytest.mark.parametrize(
    ("hyperparameters", "names"),
    [
        ("pretrained_model: xlm-roberta-base", ["xlm-roberta-base"]),
        (f"{{pretrained_model: {NAME}, encoder_model: MiniLM}}", [NAME, "xlm-roberta-base"]),
        ("pretrained_model: /models/mine", []),
        ("pretrained_model: ../mine", []),
    ],
)
def test_comets_tokenizer_is_fetched_without_the_encoders_weights(
    server, tmp_path, hyperparameters, names
):
    small = dict.fromkeys(["config.json", "tokenizer.json", "sentencepiece.bpe.model"], b"small")
    large = dict.fromkeys(["model.safetensors", "pytorch_model.bin"], b"large")
    commits = {name: server.create(name).commit(small | large) for name in names}
    (model := tmp_path / "comet").mkdir()
    (model / "hparams.yaml").write_text(hyperparameters)

    assert comet_files.fetch_encoders(model) == commits
    expected = {f"encoders/{name}/{file}" for name in names for file in small}
    assert hub_server.files_of(model).keys() == {"hparams.yaml", *expected}
    assert comet_files.fetch_encoders(model) == {}  # a folder that has them needs no network
