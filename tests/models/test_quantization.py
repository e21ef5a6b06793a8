"""Weights of 8 bits must not overflow the matrix products of a CPU without VNNI."""

import json
import tarfile
from importlib import import_module
from pathlib import Path

import ctranslate2
import numpy as np
import pytest
from ctranslate2.specs.common_spec import LinearSpec

from mtgraph.inference.decoders.base import Options
from mtgraph.models.formats.quantization import quantize

RELEASE = Path(__file__).parents[1] / "releases/c42fb14"


def test_two_products_fit_in_16_bits_and_a_row_of_zeros_stays():
    weight = np.random.default_rng(0).normal(size=(8, 16)).astype(np.float32)
    weight[3] = 0
    layer = LinearSpec()
    layer.weight = weight
    quantize(layer)
    assert layer.weight.dtype == np.int8
    assert 2 * 255 * int(np.abs(layer.weight).max()) < 2**15
    np.testing.assert_allclose(layer.weight / layer.weight_scale[:, None], weight, atol=0.03)


@pytest.mark.parametrize(
    ("name", "decoder", "converted"),
    [("native-split", "native", "."), ("m2m-100", "huggingface", "model")],
)
def test_a_narrow_model_translates_as_in_float32(tmp_path, name, decoder, converted):
    with tarfile.open(RELEASE / "models.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    expected = json.loads((RELEASE / "models.json").read_bytes())[name]
    (scratch := tmp_path / "scratch").mkdir()
    create = import_module(f"mtgraph.inference.decoders.{decoder}").create
    translator = create(tmp_path / name, Options(4, 1, scratch, int8=True))
    assert translator.translate(list(expected)) == list(expected.values())
    assert ctranslate2.Translator(str(scratch / converted)).compute_type.startswith("int8")
