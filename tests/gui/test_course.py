"""The six lectures: each is given once, and what it claims is held against its detectors."""

import re
import socket

import numpy as np
import pytest
from PySide6.QtCore import Qt

from algorithms.boxes.geometry import iou
from algorithms.debugging.explain import explain
from algorithms.debugging.fixes import search_fix
from algorithms.evaluation.cost import cost_of
from algorithms.evaluation.trial import Trial
from algorithms.formats.lectures import shipped_lecture
from algorithms.formats.samples import SAMPLES, SHIPPED_LECTURES, sample_set, sample_truth
from algorithms.registry import all_exercises
from gui.tools.lectures.detectors import run_of
from gui.tools.lectures.kinds.markdown import parse_markdown
from gui.tools.tuning.measuring import report_on_method

Key = Qt.Key
WITH_NETWORKS = ("two-stage", "one-stage")


class Shown:
    """The scene on show, and what its detectors give."""

    def __init__(self, app, lecture, scene):
        self.run, self.facts, self.lecture, self.scene = app.run, app.sheet.facts, lecture, scene

    @property
    def runs(self):
        picture = {"picture": self.run.sources["picture"]}
        return [self.run, *(run_of(self.lecture, each, picture) for each in self.scene.rivals)]

    @property
    def boxes(self):
        return len(self.run["result"].detections)

    def fits(self, run, label):
        """For each true object of a class, is there a detection of it at an IoU of 0.5?"""
        truth = sample_truth(SAMPLES[self.scene.pictures["picture"].sample].path)
        found = run["result"].detections
        own = found.boxes[found.labels == label]
        objects = truth.boxes[(truth.labels == label) & ~truth.difficult & ~truth.crowd]
        return [bool(len(own) and iou(own, box).max() >= 0.5) for box in objects]

    def hits(self, *labels):
        """For each detector."""
        labels = labels or ["person"]
        return [sum(sum(self.fits(run, label)) for label in labels) for run in self.runs]

    @property
    def why(self):
        return explain(self.run, np.array(self.scene.marked), self.scene.marked_class)

    @property
    def fix(self):
        return search_fix(self.run, np.array(self.scene.marked), self.why).fix


def windows(shown):
    return next(count for count, noun in cost_of(shown.run).examined if "window" in noun)


def mistakes_hold_half(shown):
    first = shown.run["boosting"].rounds[0]
    raised = first.next_weights > first.weights
    return raised.mean() < 0.2 and first.next_weights[raised].sum() == pytest.approx(0.5)


def only_the_second_boxes_the_face(shown):
    """The box is a square, and so too wide for an IoU of 0.5 with a profile."""
    frontal, profile = (run["result"].detections.boxes for run in shown.runs)
    face = np.array([200, 116, 259, 196])
    return not len(frontal) and len(profile) == 1 and iou(profile, face)[0] > 0.4


def proposes_better(shown):
    ours, search = (curve.recall for curve in shown.run["recall"].curves[:2])
    return all(ours[count - 1] > search[count - 1] for count in (3, 5, 10, 20))


def nms_loses_fewest(shown):
    trial = Trial.of(shown.run, sample_set(), {})
    funnel = report_on_method(trial, shown.run.settings, "voc12").findings.funnel
    lost = {step: (funnel.passed == at).sum() for at, step in enumerate(funnel.steps)}
    return lost["nms"] < min(lost["pyramid"], lost["threshold"])


# By the scene's title: its answer, and what must hold for that to be right.
ANSWERS = {
    "Every place, at every size": ("Tens of thousands", lambda s: 2e4 < windows(s) < 1e5),
    "A threshold is not enough": ("More than twenty", lambda s: s.boxes > 20 and s.hits() == [5]),
    "IoU falls faster than you think": (
        "About 0.39", lambda s: s.run["overlap"].ious[0, 1] == pytest.approx(9 / 23)),
    "Suppression has a price": ("A real person is suppressed", lambda s: s.why.lost_at == "nms"),
    "How tight must a box be?": (
        "It falls by more than half",
        lambda s: s.run["thresholds"].averages[5] < s.run["thresholds"].averages[0] / 2),
    "How many windows?": ("Hundreds of thousands", lambda s: 2e5 < windows(s) < 1e6),
    "Reweighting the examples": ("Exactly half", mistakes_hold_half),
    "What does a window cost?": (
        "Fewer than 100", lambda s: s.facts["mean"] < 100 and s.facts["features"] == 2913),
    "A tilted head": ("No", lambda s: s.boxes == 0),
    "Rectangles against people": ("Two at most", lambda s: s.hits()[0] <= 2),
    "A foggy day": ("All five", lambda s: s.hits() == [5]),
    "One template, one pose": ("No", lambda s: s.boxes == 0),
    "Springs do not turn": (
        "No", lambda s: s.hits() == [0] and all(s.fits(s.run.changed({"rotation": 0}), "person"))),
    "The ratio test": ("Under a quarter", lambda s: 0 < s.facts["kept"] < s.facts["all"] / 4),
    "Slide the network": ("Over a million", lambda s: s.facts["dense"] > 1e6),
    "Learnt proposals against selective search": ("The region proposal network's", proposes_better),
    "The far walker": (
        "Only Faster R-CNN",
        lambda s: [s.fits(run, "person")[0] for run in s.runs] == [False, True]),
    "A mask for each detection": (
        "28", lambda s: s.run["masks"].probabilities.shape[1:] == (28, 28)),
    "Two people, one cell": ("One", lambda s: s.facts["lost"] == 1),
    "The pair at the back": (
        "Only YOLOv3", lambda s: s.hits() == [4, 5] and not all(s.fits(s.run, "person")[3:])),
    "SSD and the dog": (
        "A box fits, but scores just too low",
        lambda s: s.why.lost_at == "threshold" and s.hits("bicycle", "car") == [2]
        and s.fix.changes["score_threshold"] > s.run.settings["score_threshold"] - 0.05),
    "Turn down the easy background": ("Under a tenth", lambda s: s.facts["focal"] < 0.1),
    "A hundred queries": ("A dozen at most", lambda s: 0 < s.facts["objects"] <= 12),
    "Case 1: the woman on the grass": (
        "The threshold: her score is too low", lambda s: s.why.lost_at == "threshold"),
    "Lower still, to be safe?": (
        "Precision falls", lambda s: s.hits() == [5] and s.boxes > 5),
    "Case 2: far along the beach": (
        "A larger picture", lambda s: s.why.lost_at == "pyramid"
        and explain(s.run.changed({"scale": 1.6}), np.array(s.scene.marked), "person").found),
    "Case 4: two settings that interact": (
        "Grouping", lambda s: s.why.lost_at == "grouping"
        and len(s.run.changed({"scale_factor": 1.1})["result"].detections) == 1),
    "Which step loses the objects?": ("NMS", nms_loses_fewest),
}  # fmt: skip
# The failures and successes on which the stories turn.
CLAIMS = {
    "A detector at work": lambda s: s.hits() == [5] and s.boxes == 5,
    "A face in profile": lambda s: s.why.lost_at == "grouping",
    "Another view needs another cascade": only_the_second_boxes_the_face,
    "Where the last lecture ended": lambda s: s.hits() == [1, 5],
    "The parts find him": lambda s: s.hits() == [0, 1],
    "Turned, shrunk and covered, but found": lambda s: s.run["ransac"].inliers.sum() > 30,
    "What hand-made features leave": lambda s: s.hits() == [0],
    "All the proposals, for one pass": lambda s: s.hits("dog", "bicycle", "car") == [3],
    "A coarse grid, and loose boxes": lambda s: s.fits(s.run, "person") == [1, 1, 0, 0, 0],
    "Objects that overlap": lambda s: (
        s.hits("dog") == [0] and "dog" in s.run["result"].detections.labels
    ),
    "The dog, at last": lambda s: s.hits("dog", "bicycle", "car") == [3, 3],
    "A herd": lambda s: s.fits(s.run, "horse") == [1, 1, 0],
    "The herd again": lambda s: s.hits("horse") == [2, 3],
    "Decide what is right first": lambda s: s.fits(s.run, "person") == [1, 1, 0, 1, 1, 1],
    "Shrinking to save time": lambda s: s.hits() == [5, 0],
    "A stride that steps over people": lambda s: s.hits() == [5, 4],
    "Case 3: one of a group": lambda s: s.why.lost_at == "nms",
    "Too little suppression": lambda s: s.hits() == [6] and s.boxes > 12,
    "Case 5: a fix that costs too much": lambda s: (
        s.why.lost_at == "threshold" and s.fix.extra_detections > 5
    ),
}


@pytest.mark.parametrize("name", SHIPPED_LECTURES)
def test_page_down_alone_gives_a_lecture_and_the_detectors_bear_it_out(
    app, request, monkeypatch, name
):
    if name in WITH_NETWORKS:
        request.getfixturevalue("backbones")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it went online"))
    app.open("nms").window.lectures.open(name)
    document, presenter = app.window.lectures.document, app.window.presenter
    app.wait(lambda: document.scene).settle().press(Key.Key_F5)
    lecture, untrue, asked = document.lecture, [], 0
    assert app.window.isFullScreen() and not app.window.sidebar.isVisible()
    for scene in lecture.scenes:
        assert document.scene is scene
        if scene.question:
            assert presenter.curtain.question.text() == scene.question
            assert presenter.curtain.isVisible()
            asked += 1
            app.press(Key.Key_PageDown)
        assert not presenter.curtain.isVisible() and app.view.error is None and not app.message
        assert app.sheet.panels and scene.title in ("", app.view.heading.title.text())
        if scene.kind == "step":
            assert (app.run.method.name, app.workspace.step) == (scene.method, scene.step)
            assert app.formula or scene.step == "diagram", scene.title
        for build in range(1, len(app.view.slide.builds)):
            assert app.press(Key.Key_PageDown).view.build == build
        holds = CLAIMS.get(scene.title)
        if scene.question:
            answer, holds = ANSWERS[scene.title]
            assert scene.lettered[scene.answer] == answer and answer in presenter.verdict.text()
            assert presenter.verdict.isVisible(), scene.title
        if holds and not holds(Shown(app, lecture, scene)):
            untrue.append(scene.title)
        app.press(Key.Key_PageDown)
    assert not untrue
    assert asked >= 2 and document.scene is lecture.scenes[-1]
    for _ in app.view.slide.builds:
        app.press(Key.Key_PageUp)
    assert document.scene is lecture.scenes[-2]
    assert app.press(Key.Key_Escape).window.sidebar.isVisible() and not app.window.isFullScreen()


@pytest.mark.parametrize("name", SHIPPED_LECTURES)
def test_a_lecture_fills_its_time_and_has_all_its_parts(app, name):
    scenes = shipped_lecture(name).scenes
    assert 42 <= sum(int(re.match(r"(\d) min\. \w", each.notes)[1]) for each in scenes) <= 48
    assert "After this lecture" in scenes[0].text and sum(bool(x.answer) for x in scenes) >= 3
    assert [each.title for each in scenes[-2:]] == ["Summary", "Exercises"]
    exercises = set(re.findall(r"detscope check ([\w-]+)", scenes[-1].text))
    assert exercises and exercises <= all_exercises().keys()
    for scene in scenes:  # A formula that cannot be set keeps its dollar signs.
        assert "$" not in "".join(parse_markdown(scene.text).blocks)


def test_the_series_give_the_lectures_in_a_row_and_no_check_has_lost_its_scene():
    course = [scene for name in SHIPPED_LECTURES for scene in shipped_lecture(name).scenes]
    series = [shipped_lecture(name).scenes for name in ("classic", "deep", "tuning")]
    assert [scene for each in series for scene in each] == course
    assert [each[0].title[:9] for each in series] == ["Lecture 1", "Lecture 4", "Lecture 6"]
    assert ANSWERS.keys() | CLAIMS.keys() <= {scene.title for scene in course}
