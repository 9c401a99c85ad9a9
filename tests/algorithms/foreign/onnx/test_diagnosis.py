import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnxruntime.quantization import CalibrationDataReader, quantize_static

from algorithms.foreign.onnx.diagnosis import diagnose
from algorithms.foreign.onnx.model import MODELS
from algorithms.formats.pictures import read_picture
from algorithms.formats.samples import sample_set
from algorithms.pipeline import InputError
from tests.algorithms.foreign.onnx.graphs import Graph, dense, likeness, scene, yolov8
from tests.algorithms.foreign.onnx.test_layouts import flipped, start
from tests.algorithms.foreign.onnx.test_real_models import EXPECTED, YOLOX, YUNET


def load(path):
    return MODELS.load(str(path))


def kinds(diagnosis):
    return [finding.kind for finding in diagnosis.findings]


def quantised(path, pictures, target):
    runs = [start(path, picture) for picture in pictures]
    feeds = iter([{run["model"].network.port.name: run["normalisation"].tensor} for run in runs])

    class Reader(CalibrationDataReader):
        def get_next(self):
            return next(feeds, None)

    quantize_static(path, target, Reader())
    return load(target)


def altered(path, change):
    g = Graph()
    box, scores = dense(g, change(g, likeness(g)))
    return load(g.save(path, flipped(g, g.join(box, scores))))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sound_model_is_cleared_and_a_ruinous_normalisation_is_named(shared, name):
    model = load(shared / "onnx" / f"{name}.onnx")
    sound = diagnose(model, pictures=[read_picture(shared / "photos" / "plane.jpg")])
    assert not sound.findings
    right = sound.settings["normalisation"]
    wrong = "0..1" if right == "0..255" else "0..255"
    (finding,) = diagnose(model, {"normalisation": wrong}).findings
    assert finding.fix == {"normalisation": right} and f"normalisation {wrong} is" in finding.text


def test_the_default_static_quantisation_of_yolox_is_traced_to_its_first_layers(shared, tmp_path):
    path = shared / "onnx" / f"{YOLOX}.onnx"
    broken = quantised(path, [read_picture(shared / "photos" / "jockey.jpg")], tmp_path / "q.onnx")
    found = diagnose(broken, against=load(path))
    assert kinds(found) == ["weak", "diverges"] and found.settings["normalisation"] == "0..255"
    assert all("quantisation" in finding.text for finding in found.findings)
    convolutions = [n.output[0] for n in onnx.load(path).graph.node if n.op_type == "Conv"]
    assert found.diverges_at in convolutions[:3]


def test_a_quantisation_that_does_no_harm_is_cleared(shared, tmp_path):
    path = shared / "onnx" / f"{YUNET}.onnx"
    pictures = [read_picture(shared / "photos" / f"{name}.jpg") for name in ("Pilots", "soccer")]
    found = diagnose(quantised(path, pictures, tmp_path / "q.onnx"), against=load(path))
    assert not found.findings and found.diverges_at is None and len(found.comparison.pairs) > 50


def test_a_data_set_ranks_the_choices(shared):
    model, data = load(shared / "onnx" / f"{YOLOX}.onnx"), sample_set().first(4)
    found = diagnose(model, {"normalisation": "imagenet"}, dataset=data)
    assert [finding.fix for finding in found.findings] == [{"normalisation": "0..255"}]
    assert len(found.ranking.rows) == 7 and found.ranking.rows[0].ap > 0.5
    assert not diagnose(model, dataset=data).findings


def test_a_model_of_other_classes_is_not_blamed_for_the_samples(tmp_path):
    model = load(yolov8(tmp_path / "m.onnx"))
    assert not diagnose(model).findings
    assert not diagnose(model, pictures=[scene()[0]]).findings
    assert kinds(diagnose(model, {"normalisation": "0..255"})) == ["normalisation"]
    assert kinds(diagnose(model, {"channel_order": "bgr"})) == ["channel_order"]


def test_the_users_pictures_show_a_normalisation_that_the_samples_cannot(tmp_path):
    model = load(yolov8(tmp_path / "m.onnx", normalisation="imagenet"))
    square = np.full((160, 160, 3), 90, np.uint8)
    square[32:64, 32:64] = square[96:128, 64:96] = 0, 255, 128
    (finding,) = diagnose(model, pictures=[square, square[::-1].copy()]).findings
    assert finding.fix == {"normalisation": "imagenet"}


def test_scores_that_share_a_quantised_tensor_with_pixels_are_dead(tmp_path):
    g, path = Graph(), tmp_path / "m.onnx"
    box, scores = dense(g, likeness(g))
    rows = g.QuantizeLinear(flipped(g, g.join(box, scores)), 2.0, np.uint8(0))
    model = load(g.save(path, g.DequantizeLinear(rows, 2.0, np.uint8(0))))
    (finding,) = diagnose(model).findings
    assert finding.kind == "dead" and "quantisation is the cause" in finding.text


def test_nan_is_traced_to_where_it_starts(tmp_path):
    model = altered(tmp_path / "m.onnx", lambda g, like: g.Sqrt(g.Sub(like, 2.0)))
    (finding,) = diagnose(model).findings
    makers = {layer.name: layer.operator for layer in model.value.network.layers}
    assert finding.kind == "nan" and makers[finding.tensor] == "Sqrt"
    assert "NaN" in start(tmp_path / "m.onnx", scene()[0]).note()


def test_saturated_scores_are_named(tmp_path):
    g = Graph()
    box, scores = dense(g, likeness(g))
    model = load(
        g.save(tmp_path / "m.onnx", flipped(g, g.join(box, g.Sigmoid(g.Add(scores, 9.0)))))
    )
    assert kinds(diagnose(model)) == ["saturated"]


def test_two_float_exports_part_at_the_layer_that_was_changed(tmp_path):
    path = yolov8(tmp_path / "m.onnx")
    changed = onnx.load(path)
    layer = [node for node in changed.graph.node if node.op_type == "Conv"][1]
    weight = next(each for each in changed.graph.initializer if each.name == layer.input[1])
    weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight) * 1.05, weight.name))
    onnx.save(changed, tmp_path / "other.onnx")
    found = diagnose(load(path), pictures=[scene()[0]], against=load(tmp_path / "other.onnx"))
    assert found.diverges_at == layer.output[0] and kinds(found) == ["diverges"]
    pair = found.comparison.first_parted
    own, other = (
        found.runs[0]["network"].inner(pair.own_tensor),
        found.runs[1]["network"].inner(pair.other_tensor),
    )
    assert pair.error == pytest.approx(
        np.linalg.norm(own - other) / np.linalg.norm(other), rel=1e-3
    )
    assert "differ by more than rounding" in found.comparison.without_harm
    same = diagnose(load(path), against=load(path))
    assert same.diverges_at is None and "do not part" in same.comparison.without_harm


def test_models_of_different_sizes_are_not_compared(shared, tmp_path):
    with pytest.raises(InputError, match=r"--against: .* 416x416, .* 160x160"):
        diagnose(load(yolov8(tmp_path / "m.onnx")), against=load(shared / "onnx" / f"{YOLOX}.onnx"))
