import numpy as np
import pytest

from algorithms.formats.folders import home_folder
from algorithms.networks import onnx_writing
from algorithms.networks.backbone_graph import Graph
from algorithms.networks.kept_graphs import weightless_file
from algorithms.networks.runtime import open_session

PICTURES = np.random.default_rng(0).random((1, 8, 8, 3), np.float32)


def network(stride=1, channels=70, seed=1):
    random = np.random.default_rng(seed).random
    tensors = {"a.weight": random((channels, 3, 3, 3), "f"), "a.bias": random(channels, "f")}
    tensors |= {"b.weight": random((channels, 1, 3, 3), "f"), "b.bias": random(channels, "f")}
    graph = Graph(tensors)
    first = graph.convolve(graph.input, "a", stride=stride)
    return graph.finish("two layers", [graph.convolve(first, "b", depthwise=True)])


def output(session):
    return session.run(None, {"pictures": PICTURES})[0]


@pytest.fixture
def written(monkeypatch):
    calls, write = [], onnx_writing.network_file
    monkeypatch.setattr(
        onnx_writing, "network_file", lambda *a, **k: calls.append(a) or write(*a, **k)
    )
    return calls


def test_weights_beside_a_kept_file_give_the_same_as_weights_in_it_and_are_copied():
    for each in (network(), network(seed=2), network(stride=2), network(channels=32)):
        whole = output(open_session(onnx_writing.network_file(each), fixed_size=False))
        session = open_session(weightless_file(each), each.constants, fixed_size=False)
        for values in each.constants.values():
            values[...] = 0
        assert np.array_equal(output(session), whole) and whole.all()
    assert len(list(home_folder().glob("graphs/*"))) == 3


def test_a_file_is_written_once_and_again_when_damaged(written):
    sound = weightless_file(network())
    assert weightless_file(network()) == sound and len(written) == 1
    (path,) = home_folder().glob("graphs/*")
    kept = path.read_bytes()
    for count, damaged in enumerate((b"", kept[:-1], kept.replace(b"Conv", b"Relu")), 2):
        path.write_bytes(damaged)
        assert weightless_file(network()) == weightless_file(network()) == sound
        assert len(written) == count


def test_a_folder_that_cannot_be_written_does_no_harm():
    (home_folder() / "graphs").touch()
    assert b"Conv" in weightless_file(network())
