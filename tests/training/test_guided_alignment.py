import numpy as np
import pytest
import torch
from msgspec.structs import replace

from mtgraph.errors import MtgraphError
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.steps import train as train_step
from mtgraph.training.data.alignments import UNALIGNED
from mtgraph.training.engines import torch as engine
from mtgraph.training.loss import summed_alignment_loss
from support import aligning, training
from support.training import Interrupt, train

UNGUIDED = {"epochs": 2, "accumulation": 2, "validate-every": 9}
GUIDED = UNGUIDED | {"guided-alignment": 1.0}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    return aligning.aligned(training.write_inputs(tmp_path_factory.mktemp("guided") / "inputs"))


@pytest.fixture(scope="module")
def guided(inputs, tmp_path_factory):
    return train(inputs, tmp_path_factory.mktemp("guided"), GUIDED)


def test_the_loss_sums_over_the_links_and_skips_unaligned_tokens():
    attention = torch.tensor([[0.5, 0.5], [0.0, 1.0], [0.75, 0.25]])
    loss = summed_alignment_loss(attention.log(), torch.tensor([0, UNALIGNED, 1]))
    assert loss.exp() == pytest.approx(8)


def test_guidance_turns_the_head_to_the_links(inputs, guided, tmp_path):
    unguided = train(inputs, tmp_path, UNGUIDED)
    assert (
        training.share_attended(inputs, guided)
        > 0.25
        > 2 * training.share_attended(inputs, unguided)
    )


def test_the_validation_score_leaves_the_guidance_out(inputs, tmp_path):
    still = {"epochs": 1, "learning-rate": 1e-12, "batch-tokens": 20_000}
    scores = [
        training.stats(train(inputs, tmp_path / str(weight), still | {"guided-alignment": weight}))
        for weight in (0.0, 1.0)
    ]
    assert scores[0]["validation-cross-entropy"] == scores[1]["validation-cross-entropy"]


def test_a_guided_training_resumes_in_loader_workers_to_the_same_weights(inputs, guided, tmp_path):
    with pytest.raises(InterruptedError):
        train(inputs, tmp_path, GUIDED, [Interrupt(12)])
    resumed = train(inputs, tmp_path, GUIDED, loader_workers=1)
    ours, theirs = (StoredModel.load(folder / "model").weights for folder in (resumed, guided))
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)


@pytest.mark.slow
def test_two_ranks_learn_what_one_does(inputs, guided, tmp_path):
    shared = train(inputs, tmp_path, GUIDED, processes=2)
    scores = [training.stats(folder)["validation-cross-entropy"] for folder in (shared, guided)]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)


def test_an_error_names_the_section_that_was_trained(inputs, tmp_path):
    settings = training.settings_for(training.SMALL | {"epochs": 1, "learning-rate": 1e30})
    job = train_step.training_job(
        replace(settings, section="student"), training.job(inputs, tmp_path)
    )
    with pytest.raises(MtgraphError, match=r"lower student\.learning-rate"):
        engine.fit(job)
