import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from safetensors.numpy import save_file

from phqlab.core.errors import SetupError
from phqlab.networks.graph import Graph
from phqlab.networks.session import load_session

RANDOM = np.random.default_rng(0)
TENSORS = {
    "a.weight": RANDOM.normal(size=(200, 128)).astype("f4"),
    "a.bias": RANDOM.normal(size=200).astype("f4"),
}
ROWS = RANDOM.normal(size=(9, 128)).astype("f4")
ROWS[:, 5] *= 40  # a channel far larger than the rest
ROWS[3] *= 1e-4
ROWS[4] = 0


def write(graph):
    graph.output("y", graph.linear(graph.input("x"), "a"))


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("PHQLAB_WEIGHTS", str(tmp_path / "derived"))
    save_file(TENSORS, tmp_path / "model.safetensors")
    return [tmp_path / "model.safetensors"]


@pytest.mark.parametrize(("exact", "tolerance"), [(True, 1e-3), (False, 0.015)])
def test_each_row_of_a_dense_layer_is_near_the_true_product(files, exact, tolerance):
    [found] = load_session("dense", files, write, exact=exact).run(None, {"x": ROWS})
    product = ROWS.astype(float) @ TENSORS["a.weight"].T
    errors = np.linalg.norm(found - TENSORS["a.bias"] - product, axis=1)
    assert (errors <= tolerance * np.linalg.norm(product, axis=1) + 1e-6).all()


def test_the_integers_chosen_here_give_what_unsigned_ones_give_on_any_processor(files, tmp_path):
    write(graph := Graph(TENSORS, "uint8"))
    graph.save(tmp_path / "unsigned.onnx")
    expected = onnxruntime.InferenceSession(tmp_path / "unsigned.onnx").run(None, {"x": ROWS})
    np.testing.assert_array_equal(
        load_session("dense", files, write, exact=False).run(None, {"x": ROWS}), expected
    )


def test_a_damaged_graph_is_named(files, tmp_path):
    load_session("dense", files, write, exact=True)
    next(tmp_path.glob("derived/dense*/weights.bin")).write_bytes(b"cut")
    with pytest.raises(SetupError, match=r"dense-float32.*Delete it"):
        load_session("dense", files, write, exact=True)


def test_a_checkpoint_that_lacks_a_tensor_is_named(files):
    save_file({"b.weight": TENSORS["a.weight"]}, files[0])
    with pytest.raises(SetupError, match=r"lacks 'a\.weight'"):
        load_session("dense", files, write, exact=True)


def test_a_file_of_the_users_with_the_weights_name_is_no_obstacle(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("weights.bin").write_text("mine")
    [found] = load_session("dense", files, write, exact=True).run(None, {"x": ROWS})
    np.testing.assert_allclose(found, ROWS @ TENSORS["a.weight"].T + TENSORS["a.bias"], atol=1e-3)
    assert Path("weights.bin").read_text() == "mine"


def test_whoever_can_read_a_graph_can_read_its_weights(files, tmp_path):
    load_session("dense", files, write, exact=True)
    graph, weights = (file.stat() for file in sorted(tmp_path.glob("derived/dense*/*")))
    assert weights.st_mode == graph.st_mode and weights.st_size == TENSORS["a.weight"].nbytes


def test_what_a_killed_conversion_left_is_cleared(files, tmp_path):
    killed = (
        "import os; from phqlab.io.weights.derived import made_once;"
        "made_once('half', lambda path: (path.touch(), os._exit(0)))"
    )
    subprocess.run([sys.executable, "-c", killed], check=True)
    assert list(tmp_path.glob("derived/*/half"))
    load_session("dense", files, write, exact=True)
    assert not list(tmp_path.glob("derived/*/half"))
