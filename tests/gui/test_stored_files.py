"""What users stored with version 0.1.0 opens whole."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from algorithms.formats.folders import home_folder
from algorithms.formats.lectures import read_lecture
from algorithms.formats.lectures_1 import DETAILED_BY, canvases_of, migrated
from algorithms.formats.pictures import read_picture
from algorithms.formats.presets import find_preset
from algorithms.formats.truth import Truth
from algorithms.pipeline import Run, named_arrays
from algorithms.registry import get_method
from cli.app import run
from gui.state.selection import Field
from gui.views.theme import theme
from tests.gui.driver import Driver
from tests.gui.test_labs import TEACH

STORED = Path(__file__).parents[1] / "fixtures" / "0.1.0"
FOUND = json.loads((STORED / "models/found.json").read_text())
CLASSIC = ("viola-jones", "hog", "dpm")
BOXES = [[5, 6, 55, 56], [60.5, 10, 120, 70.25], [0, 80, 130, 110]]


def scenes_in(name):
    """As the file has them, without our reader."""
    with zipfile.ZipFile(STORED / name) as archive:
        return json.loads(archive.read("lecture.json"))["scenes"]


def show(app, name, index):
    document, scene = app.window.lectures.document, scenes_in(name)[index]
    document.start_over(read_lecture(STORED / name))
    document.show(index)
    app.settle()
    assert app.view.error is None and not app.message and app.formula
    assert (app.run.method.name, app.workspace.step) == (scene["method"], scene["step"])
    assert app.run.settings.items() >= scene["settings"].items()
    heading = app.view.heading
    assert heading.text.isVisible() and heading.text.text() == scene["note"]
    assert heading.title.text() == scene["title"] or not scene["title"]
    with zipfile.ZipFile(STORED / name) as archive:
        for source, stored in scene["pictures"].items():
            pixels = Image.open(archive.open(f"files/{stored['file']}"))
            assert np.array_equal(app.run.sources[source].value, pixels)
    return scene


@pytest.mark.parametrize("index", range(4))
def test_a_lecture_with_every_kind_of_content(app, index):
    if index % 2:  # The builds' sentences must not displace a scene's own words.
        app.open("nms").present()
    scene = show(app, "contents.detscope", index)
    picture = read_picture(STORED / "sign.png")
    if scene["method"] == "nms":
        assert np.array_equal(app.run.sources["picture"].value, picture[:64, :64])
        assert app.run["boxes"].boxes.tolist() == [each["box"] for each in scene["boxes"]["boxes"]]
        return
    truth, camera = app.workspace.truth.value, app.page.picture.camera
    assert np.array_equal(app.run.sources["picture"].value, picture)
    assert app.window.lectures.question.text() == "Which <i>one</i>?"
    assert (truth.boxes.tolist(), truth.labels[1]) == (BOXES, "Straßenschild")
    assert (truth.difficult.tolist(), truth.crowd.tolist()) == ([0, 1, 0], [0, 0, 1])
    assert app.workspace.marked.tolist() == [10, 20, 50, 60.5]
    assert (camera.zoom, *camera.centre) == (2, 0.25, 0.5)
    assert app.run["result"].detections.labels[0] == "sign"


@pytest.mark.parametrize(
    ("index", "method"),
    [(index, scene["method"]) for index, scene in enumerate(scenes_in("selections.detscope"))],
)
def test_each_lesson_takes_its_stored_selection_in_every_step(app, request, index, method):
    models = get_method(method, labs=True).models
    if models and any(entry.missing for entry in models.entries() if entry.name == models.default):
        request.getfixturevalue("backbones")
    scene = show(app, "selections.detscope", index)
    app.window.strip.stop()
    chosen = {name: value for name, value in scene["selection"].items() if value is not None}
    assert json.loads(json.dumps(app.workspace.selection.stored())) == chosen
    app.workspace.truth.show(Truth.of([8, 6, 136, 192], "person"))  # Some pages need it.
    for step in app.run.method.step_names:
        app.workspace.go_to(step)
        assert app.settle().view.error is None and app.formula, step
        if detail := DETAILED_BY.get((method, step)):
            app.select(Field(detail, False).to(True))
        for name in filter(None, canvases_of(method, step)):
            assert app.view.page.widgets[name].zoomable, step


@pytest.mark.parametrize(("zoom", "selection"), [(1.0, {}), (3.0, {"blocks.detail": True})])
def test_a_zoom_on_a_panel_of_the_detailed_view_opens_that_view(zoom, selection):
    scene = {"method": "hog", "step": "blocks", "selection": {}, "zooms": [[zoom, 0.5, 0.5]]}
    assert migrated(scene)["selection"] == selection


def test_a_zoom_stays_with_its_panel_though_that_has_moved(app, tmp_path):
    """The canvases of this step were the picture, the tiles and the patch, in that order."""
    zooms = [[3, 0.25, 0.5], [1, 0.5, 0.5], [2, 0.5, 0.75]]
    scene = scenes_in("contents.detscope")[0] | {"step": "window", "zooms": zooms}
    script = {"format": "detscope-lecture", "version": 1, "scenes": [scene]}
    with (
        zipfile.ZipFile(STORED / "contents.detscope") as old,
        zipfile.ZipFile(path := tmp_path / "zoomed.detscope", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, json.dumps(script) if name == "lecture.json" else old.read(name))
    document = app.window.lectures.document
    document.start_over(read_lecture(path))
    document.show(0)
    assert app.settle().view.page.canvases[0] is not app.page.picture
    assert app.view.page.zooms == {"picture": (3, 0.25, 0.5), "patch": (2, 0.5, 0.75)}


@pytest.mark.parametrize("method", FOUND)
def test_a_trained_model_finds_what_it_found(request, capsys, method):
    if method not in CLASSIC:
        request.getfixturevalue("backbones")
    (model,), (best,) = STORED.glob(f"models/{method}.*"), FOUND[method]["best"]
    settings = [f"--set={name}={value}" for name, value in FOUND[method]["settings"].items()]
    command = ["detect", method, str(STORED / "sign.png"), "--model", str(model), "--json"]
    assert run([*command, *settings]) == 0
    found = json.loads(capsys.readouterr().out)["detections"]
    assert found[0]["score"] == pytest.approx(best["score"], abs=1e-3)
    assert any(
        each["label"] == best["label"] and each["box"] == pytest.approx(best["box"], abs=0.1)
        for each in found
    )


def test_a_trace_can_be_run_again_from_its_picture_and_settings():
    with np.load(STORED / "trace.npz") as trace:
        method = get_method(str(trace["method"]))
        model = method.models.load(str(STORED / "models/viola-jones.xml"))
        sources = {"picture": trace["input.image"], "model": model}
        again = Run(method, sources, json.loads(str(trace["settings"])))
        stored = [name for name in trace.files if "." in name]
        assert {name.partition(".")[0] for name in stored} == set(method.step_names)
        for name in stored:
            step, _, field = name.partition(".")
            np.testing.assert_array_equal(named_arrays(again[step])[field], trace[name], name)


def test_an_annotation(app):
    app.open("viola-jones", picture=STORED / "sign.png")
    truth = app.settle(background=True).workspace.truth.value
    assert (truth.boxes.tolist(), truth.ignored.tolist()) == (BOXES, [0, 1, 1])
    assert truth.labels.tolist() == ["sign", "Straßenschild", "sign"]


def test_presets_settings_the_recovery_copy_and_taught_boxes(app):
    shutil.copytree(STORED / "home", home_folder(), dirs_exist_ok=True)
    assert find_preset(get_method("viola-jones"), "für gesichter") == (
        {"max_side": 640, "scale_factor": 1.25, "min_neighbors": 5},
        "frontalface_alt",
    )
    later = Driver()
    later.window.start()
    later.settle(background=True)
    assert (later.run.method.name, later.workspace.step) == ("viola-jones", "result")
    recent = later.window.remembered.recent_files()
    assert not theme.dark and [path.name for path in recent] == ["astronaut.png", "sign.png"]
    teacher = later.window.open_tool(TEACH)
    teacher.add([STORED / "sign.png"])
    assert later.settle(background=True) and teacher.leaf.boxes.tolist() == [[20, 30, 70, 80]]
    assert later.window.lectures.document.scene.caption == "never saved"
    later.window.lectures.caption.setPlainText("and changed")
    later.close()
    app.window.start()
    assert app.settle(background=True).window.lectures.document.scene.caption == "and changed"
