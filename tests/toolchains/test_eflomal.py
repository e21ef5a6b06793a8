"""Aligns with the real eflomal, and guides the real Marian by its links."""

import json

import pytest

from mtgraph.steps import train
from support import aligning, training

ODD_PAIRS = [("\u200b", "nothing"), ("alpha beta 7", "beta 7 alpha")]


@pytest.fixture(scope="module")
def folder(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's aligned")
    aligning.tokenized(folder, [*ODD_PAIRS, *aligning.pairs(600)], weight=1.5)
    (folder / "toolchains").mkdir()
    (folder / "toolchains/eflomal").symlink_to(built("eflomal").folder)
    return aligning.aligned(folder, aligner="eflomal")


def test_eflomal_finds_the_links_and_follows_copied_words(folder):
    empty, copied, *others = aligning.linked_words(folder)
    assert set(empty) == {("nothing", None)}
    assert set(copied) == {(word, word) for word in ("alpha", "beta", "7")}
    assert aligning.share_right(others) > 0.97
    assert json.loads((folder / "stats.json").read_text())["pairs"] == 602


def test_marian_learns_to_attend_to_the_links_of_weighted_pairs(folder, built, tmp_path):
    (folder / "toolchains/marian").symlink_to(built("marian").folder)
    guided = {"engine": "marian", "guided-alignment": 1.0, "epochs": 8}
    job = training.job(folder, tmp_path, {"engine": "mtgraph.training.engines.marian"})
    train.run(training.settings_for(training.SMALL | guided), job)
    assert training.share_attended(folder, job.outputs) > 0.7
