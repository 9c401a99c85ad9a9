import numpy as np
import pytest

from algorithms.pipeline import InputError
from gui.tools.lectures.scenes import Snapshot, prepare

TABLE = """
import numpy as np
def integral_image(image):
    return np.pad(image.cumsum(0, dtype=np.{0}).cumsum(1, dtype=np.{0}), (1, 0))
"""


@pytest.fixture
def checker(app):
    app.open("viola-jones")
    app.window.menus.actions["Check my code…"].trigger()
    app.settle(background=True)
    return app.window.tools["Check my code"]


def save(app, checker, source):
    before = checker.check
    checker.file.write_text(source)
    app.wait(lambda: checker.check is not before).settle(background=True)


def test_each_save_is_checked(app, checker, tmp_path, monkeypatch):
    monkeypatch.setattr("gui.tools.check.checker.choose_destination", lambda *_: tmp_path / "a.py")
    app.push(checker.new).settle(background=True)
    assert "NotImplementedError" in checker.problem.text()

    save(app, checker, TABLE.format("uint8"))
    assert "8-bit" in checker.hint.text()
    views = checker.comparison.theirs, checker.comparison.ours, checker.comparison.difference
    theirs, ours, difference = (view.layers[0].values for view in views)
    assert difference.any()
    np.testing.assert_array_equal(theirs - ours, difference)

    checker.time_limit = 0.3
    save(app, checker, "print('<b>hello')\nwhile True: pass")
    assert "endless loop" in checker.problem.text()
    assert checker.printed.toPlainText() == "<b>hello\n"

    checker.time_limit = 60
    save(app, checker, TABLE.format("int64"))
    assert checker.verdict.text() == "All 5 cases agree with ours"


def test_every_case_of_every_exercise_is_drawn(app, checker):
    for exercise in range(checker.exercises.count()):
        checker.exercises.setCurrentIndex(exercise)
        app.settle(background=True)
        assert checker.check.exercise is checker.exercise
        for case in range(checker.cases.count()):
            checker.cases.setCurrentRow(case)
            assert checker.comparison.ours.layers
            assert not checker.comparison.grab().isNull()


@pytest.mark.parametrize("result", ["7", "[]", "np.ones((2, 3, 4, 5))", "np.full((4, 4), np.nan)"])
def test_a_result_of_any_shape_is_drawn(app, checker, tmp_path, result):
    (tmp_path / "a.py").write_text(f"import numpy as np\nintegral_image = lambda image: {result}")
    checker.use(tmp_path / "a.py")
    app.settle(background=True)
    assert checker.verdict.text().startswith("0 of 5")
    assert not checker.comparison.grab().isNull()


def test_a_lesson_leads_to_its_exercise_and_a_file_to_its_own(app, tmp_path):
    app.open("hog", "cells").push(app.view.heading.exercise).settle(background=True)
    checker = app.window.tools["Check my code"]
    assert checker.exercise.name == "cell-histograms"
    (path := tmp_path / "a.py").write_text(TABLE.format("int64"))
    checker.use(path)
    assert app.settle(background=True) and checker.verdict.text() == "All 5 cases agree with ours"
    assert not app.go_to("glyphs").view.heading.exercise.isVisible()


def test_a_solution_replaces_the_scan_and_no_lecture_runs_it(app, checker, tmp_path):
    (path := tmp_path / "a.py").write_text(TABLE.format("uint8"))
    scene = Snapshot.of(app.set(max_side=128).view).store()
    checker.use(path)
    app.settle(background=True).push(checker.plug).settle(background=True)
    assert "with your integral_image" in app.window.sidebar.methods.currentText()
    assert app.run.changes == {"max_side": 128} and "0 gained − 1 lost" in app.formula
    path.write_text(TABLE.format("int64"))
    app.wait(lambda: "0 lost = 1 now" in app.formula, timeout=60).settle(background=True)

    with pytest.raises(InputError, match="runs only from Check my code"):
        Snapshot.of(app.view).store()
    forged = scene.scenes[0].model_copy(update={"method": app.run.method.name})
    with pytest.raises(InputError, match="runs only from Check my code"):
        prepare(scene, forged)
