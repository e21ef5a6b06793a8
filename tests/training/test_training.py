"""The parts of the torch engine, and the engine through the Python API."""

import json
import math
import sys
from collections import Counter

import numpy as np
import pytest
import sentencepiece
import torch
from hypothesis import given
from hypothesis import strategies as st
from lightning import Callback, Trainer
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from mtgraph.api import MtgraphError, train
from mtgraph.config import presets
from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.settings.tokenize import Mixing
from mtgraph.corpus.segments import Corpus
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.models.networks.dropout import Dropout
from mtgraph.models.tokenizers.slots import SLOTS
from mtgraph.models.tokenizers.vocabulary import Vocabulary
from mtgraph.training.data import batches as batching
from mtgraph.training.data import mixture as mixing
from mtgraph.training.data.batches import Batches, DataPosition
from mtgraph.training.data.mixture import Mixture
from mtgraph.training.data.sharding import Sharder
from mtgraph.training.data.shuffle import shuffled
from mtgraph.training.optim import schedule
from support import toy
from support.models import random_model
from support.project import TINY_TEACHER, Project


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    return random_model(tmp_path_factory.mktemp("model")).vocabularies


def mixture(folder, pairs, *arguments, **options):
    corpus = Corpus.at(folder, LanguagePair("en", "de"))
    corpus.write(pairs)
    return Mixture(corpus, *arguments, **options)


def tokenize(text, tokenizers, max_tokens, folder):
    portions = (mixing.tokenize(text, tokenizers, max_tokens, each) for each in text.portions())
    return mixing.write(text, portions, folder)


def epoch(batches, number):
    return [rows.tolist() for rows, _ in batches.rest_of_epoch(DataPosition(number))]


@given(st.integers(1, 3000), st.integers(0, 99))
def test_shuffling_is_a_permutation(size, seed):
    assert sorted(shuffled(np.arange(size), size, [seed])) == list(range(size))


def test_shuffling_mixes_a_corpus_too_large_to_list():
    drawn = shuffled(np.arange(10_000), 10**10, [1])
    assert np.bincount(drawn // 10**9).min() > 900


def test_an_epoch_holds_each_pair_once_and_resumes_anywhere(pieces, tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "_POOL_PAIRS", 200)
    text = mixture(tmp_path, [*toy.pairs(500), ("word " * 99, "Wort")])
    tokens = tokenize(text, pieces, 60, tmp_path / "tokens")
    assert tokens.too_long == 1
    assert tuple(pieces.src.decode(ids.tolist()) for ids in tokens.pair(7)) == toy.pairs(8)[7]

    batches = Batches(tokens, 300, seed=1)
    first, second = epoch(batches, 0), epoch(batches, 1)
    assert sorted(np.concatenate(first)) == sorted(np.concatenate(second)) == list(range(500))
    assert first != second
    lengths = [tokens.lengths(np.array(rows)) for rows in first]
    assert max(batch.max() * batch.shape[1] for batch in lengths) <= 300
    assert sum(b[1].sum() for b in lengths) / sum(b[1].max() * b.shape[1] for b in lengths) > 0.9

    *places, last = (place for _, place in batches.rest_of_epoch(DataPosition()))
    assert last == DataPosition(epoch=1)
    for done, place in enumerate(places, 1):
        assert [rows.tolist() for rows, _ in batches.rest_of_epoch(place)] == first[done:]


def test_weights_repeat_one_set_and_walk_through_another(pieces, tmp_path):
    text = mixture(tmp_path, toy.pairs(110), [10, 0, 100], [3, 2, 0.25])
    batches = Batches(tokenize(text, pieces, 60, tmp_path / "tokens"), 300, seed=1)
    seen = Counter(row for number in range(4) for rows in epoch(batches, number) for row in rows)
    assert [seen[row] for row in range(110)] == [12] * 10 + [1] * 100


def test_the_copies_of_a_weighted_pair_are_spread_over_many_batches(pieces, tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "_LEAST_POOL_PAIRS", 10)
    text = mixture(tmp_path, [*toy.pairs(300), ("Hi", "Hallo")], [300, 1], [1, 20])
    batches = epoch(Batches(tokenize(text, pieces, 60, tmp_path / "tokens"), 300, seed=1), 0)
    assert sum(rows.count(300) for rows in batches) == 20
    assert sum(300 in rows for rows in batches) >= 10


@pytest.mark.parametrize("tag", [True, False])
def test_synthetic_pairs_are_tagged_or_kept_out_of_an_epochs_end(pieces, tmp_path, tag):
    synthetic = Corpus.at(tmp_path, LanguagePair("en", "de"), "synthetic")
    synthetic.write(toy.pairs(600, 100))
    options = {"synthetic": synthetic, "mixing": Mixing(tag, min_real_share=0.25)}
    text = mixture(tmp_path, toy.pairs(100), [50, 50], [1, 1], **options)
    tokens = tokenize(text, pieces, 60, tmp_path / "tokens")
    is_tagged = [pieces.src.unknown in tokens.pair(row)[0] for row in range(700)]
    assert is_tagged == [False] * 100 + [tag] * 600

    batches = Batches(tokens, 300, seed=1)
    rows = np.concatenate(whole := epoch(batches, 0))
    assert np.bincount(rows).tolist() == [2] * 100 + [1] * 600
    assert (rows[-80:].max() >= 100) == tag
    assert set(rows[-80:] // 50) >= {0, 1}
    places = [place for _, place in batches.rest_of_epoch(DataPosition())]
    for done, place in enumerate(places[:-1], 1):
        assert [rows.tolist() for rows, _ in batches.rest_of_epoch(place)] == whole[done:]


@pytest.mark.parametrize("byte_fallback", [True, False])
def test_the_text_for_marian_encodes_as_the_stored_tokens(tmp_path, byte_fallback):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(src for src, _ in toy.pairs(200)),
        model_prefix=tmp_path / "vocab",
        vocab_size=400,
        hard_vocab_limit=False,
        byte_fallback=byte_fallback,
        eos_id=0,
        unk_id=1,
        bos_id=-1,
        minloglevel=2,
    )
    vocabulary = Vocabulary(tmp_path / "vocab.model")
    encoded = vocabulary.encode(["the 猫犬 sees  a猫 </s>", f"猫 {SLOTS[0]} <unk>", "ﬁne"])
    assert (vocabulary.unknown in encoded[0]) != byte_fallback
    assert vocabulary.encode(list(map(vocabulary.text_of, encoded))) == encoded


def test_augmentation_adds_changed_copies(tmp_path):
    pairs = toy.pairs(400)
    augmented = mixture(tmp_path, pairs, augment={"upper": 0.25, "typos": 0.1})
    [text] = [augmented.pairs_of(portion).rows() for portion in augmented.portions()]
    added = set(text) - set(pairs)
    assert set(pairs) < set(text)
    assert 70 < sum(src.isupper() and trg.isupper() for src, trg in added) < 130
    assert 20 < sum(not trg.isupper() for _, trg in added) < 60


@pytest.mark.parametrize(("accumulation", "ranks"), [(1, 2), (3, 2), (4, 2), (2, 8)])
def test_an_update_holds_the_same_pairs_on_any_number_of_ranks(
    pieces, tmp_path, accumulation, ranks
):
    batches = Batches(
        tokenize(mixture(tmp_path, toy.pairs(41)), pieces, 60, tmp_path / "t"), 100, 1
    )

    def updates(count):
        dealt = [
            list(Sharder(accumulation, r, count).shards(batches, DataPosition()))
            for r in range(count)
        ]
        assert len({len(orders) for orders in dealt}) == 1
        found = {}
        for order in (order for orders in dealt for order in orders):
            found.setdefault(order.update, set()).update(order.rows.tolist())
        return found

    assert updates(ranks) == updates(1)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.3)(torch.ones(333, 301))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("linear", [0.5, 1, 1, 0.8, 0]),
        ("cosine", [0.5, 1, 0.5 + math.sqrt(2) / 4, 0.5, 0]),
        ("inverse-sqrt", [0.5, 1, math.sqrt(1 / 2), math.sqrt(1 / 3), math.sqrt(1 / 5)]),
    ],
)
def test_schedules(name, expected):
    keys = {
        "model": "nano",
        "engine": "torch",
        "schedule": name,
        "warmup-share": 0.2,
        "decay-share": 0.5,
    }
    recipe = presets.recipes(keys)[0]
    assert [schedule.factor(at, recipe) for at in (0.1, 0.2, 0.4, 0.6, 1)] == pytest.approx(
        expected
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(601)), "trusted": True}],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER | {"epochs": 3},
        resources={"cores": 1},
    )
    return project


@pytest.fixture
def trained(project, tmp_path):
    """Trains through the API, and returns the statistics."""

    def run(*overrides, **options):
        work_dir = project.folder / ".mtgraph"
        train(
            project.folder / "run.yml", tmp_path, overrides=overrides, work_dir=work_dir, **options
        )
        return json.loads((tmp_path / "stats.json").read_text())

    return run


def validations(stats, name="validation_cross_entropy"):
    return {point["step"]: point[name] for point in stats["curve"] if name in point}


def test_adamw_learns_and_the_best_by_chrf_is_kept(trained):
    stats = trained(
        "teacher.optimizer=adamw",
        "teacher.schedule=cosine",
        "teacher.epochs=6",
        "teacher.gradient-clip=0",
        "teacher.averaging=0.9",
        "experiment.best-model=chrf",
    )
    scores = validations(stats, "validation_chrf")
    assert len(scores) == stats["epochs"] == 6
    assert stats["validation-chrf"] == round(max(scores.values()), 4) > scores[min(scores)] + 20


def test_training_stops_when_validation_does_not_improve(trained):
    stats = trained("teacher.learning-rate=0", "teacher.patience=2", "teacher.validate-every=3")
    assert (stats["ended-by"], list(validations(stats))) == ("patience", [3, 6, 9])


def test_a_time_budget_ends_training_at_the_end_of_the_schedule(trained, tmp_path):
    stats = trained("teacher.epochs=100000", "teacher.max-hours=0.0005")
    assert stats["ended-by"] == "max-hours"
    assert validations(stats, "learning_rate")[stats["updates"]] < TINY_TEACHER["learning-rate"] / 2
    assert StoredModel.load(tmp_path / "model").weights


def test_training_leaves_the_callers_arithmetic_as_it_was(trained):
    trained("teacher.epochs=1")
    assert sys.float_info.min / 2 > 0
    assert torch.get_num_threads() == 1


def test_a_callers_trainer_and_callbacks_take_part(trained):
    class Count(Callback):
        updates = 0

        def on_train_batch_end(self, *_):
            self.updates += 1

    own, added = Count(), Count()
    trainer = Trainer(max_steps=7, callbacks=[own], logger=False, enable_checkpointing=False)
    stats = trained(trainer=trainer, callbacks=[added])
    assert own.updates == added.updates == stats["updates"] == 7
    assert stats["ended-by"] == "trainer"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (
            lambda module: module.network.output_bias.data.fill_(math.nan),
            "NaN or infinite at update 61",
        ),
        (lambda module: torch.empty(1 << 58), "memory ran out at update 61; halve teacher.batch"),
    ],
)
def test_a_fault_is_explained_and_the_last_good_checkpoint_stays(trained, tmp_path, fault, message):
    class Fault(Callback):
        def on_train_batch_start(self, trainer, module, *_):
            if module.progress.updates == 60:
                fault(module)

    with pytest.raises(MtgraphError, match=message) as failure:
        trained(callbacks=[Fault()])
    [rescued] = tmp_path.glob("checkpoint-*/model")
    assert str(rescued) in str(failure.value)
    assert all(np.isfinite(w).all() for w in StoredModel.load(rescued).weights.values())
    assert trained()["ended-by"] == "epochs"
    assert "resuming from update 5" in (tmp_path / "events.jsonl").read_text()


@pytest.mark.long(minutes=1)
def test_two_processes_with_unequal_shares_learn_what_one_does(project, tmp_path):
    """Batches of one or two pairs leave a rank with nothing, as does an epoch's last update."""
    changes = ["teacher.batch-tokens=30", "teacher.accumulation=7", "teacher.epochs=1"]
    changes += ["teacher.learning-rate=0.001", "experiment.best-model=chrf"]
    for count in "12":
        overrides = [*changes, "teacher.max-hours=1", f"resources.processes={count}"]
        work_dir = project.folder / ".mtgraph"
        train(project.folder / "run.yml", tmp_path / count, overrides=overrides, work_dir=work_dir)
    one, two = (json.loads((tmp_path / count / "stats.json").read_text()) for count in "12")
    assert one["updates"] == two["updates"]
    assert validations(two) == pytest.approx(validations(one), abs=1e-3)
    assert two["validation-chrf"] == pytest.approx(one["validation-chrf"], abs=1)
    weights = [StoredModel.load(tmp_path / count / "model").weights for count in "12"]
    np.testing.assert_allclose(*(w["embedding.weight"] for w in weights), atol=1e-3)


def test_trackers_get_the_metrics_and_change_no_digest(project):
    project.env |= {"WANDB_MODE": "offline"}
    tasks = project.run("--target=train-teacher", "--set=tracking={tensorboard: logs, wandb: toy}")
    assert "warning: " not in tasks.stderr.replace("warning: the held-out", "")
    [logs] = project.folder.glob("logs/train-teacher-en-de-*")
    logged = EventAccumulator(str(logs)).Reload().Tensors("validation_cross_entropy")
    assert [event.step for event in logged] == list(validations(tasks.stats("train-teacher")))
    [run] = project.folder.glob(".mtgraph/wandb/offline-run-*/*.wandb")
    assert b"validation_cross_entropy" in run.read_bytes()
    assert not project.plan("--target=train-teacher").kinds("pending")


@pytest.mark.parametrize(("criterion", "best"), [("cross-entropy", "low"), ("chrf", "high")])
def test_the_ensembles_best_teacher_is_chosen_by_its_criterion(tmp_path, criterion, best):
    scores = {"middling": 2.0, "low": 1.0, "high": 3.0}
    for name, score in scores.items():
        (tmp_path / name / "model" / name).mkdir(parents=True)
        stats = {"best-model": criterion, f"validation-{criterion}": score}
        (tmp_path / name / "stats.json").write_text(json.dumps(stats))
    (tmp_path / "settings.json").write_text(json.dumps({"settings": {"teachers": list(scores)}}))
    folders = ["--inputs=.", "--outputs=out", "--checkpoint=kept"]
    Project(tmp_path).mtgraph("step", "choose-teacher", "--settings=settings.json", *folders)
    assert [path.name for path in (tmp_path / "out/model").iterdir()] == [best]
