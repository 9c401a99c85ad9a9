"""The glossary, and its terms in the lessons' text."""

import html
from collections import Counter

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QToolTip

from algorithms.registry import get_method, method_names
from gui.shell.glossary import glossary, terms_in
from gui.shell.lesson import outline_of


def found(text, lesson):
    return [(match[0], term.name) for match, term in terms_in(text, lesson)]


def test_every_link_leads_to_a_real_step():
    stops = {x: outline_of(get_method(x, labs=True)).stops for x in method_names(labs=True)}
    links = [link.split(":") for term in glossary().values() for link in term.steps]
    assert not [link for link in links if link[1] not in stops.get(link[0], ())]
    assert len(glossary()) >= 120 and all(term.steps for term in glossary().values())


def test_every_spelling_is_recognised_as_its_own_term():
    for term in glossary().values():
        for spelling in term.spellings:
            lesson = term.only[0] if term.only else "onnx"
            assert found(f"See the {spelling}.", lesson) == [(spelling, term.name)]
    general = Counter(x for term in glossary().values() if not term.only for x in term.spellings)
    assert max(general.values()) == 1


def test_terms_are_found_once_whole_and_in_the_lessons_own_meaning():
    text = "Anchors, an anchor box, R-CNN's map, mAP, x_stride and a region proposal network."
    assert found(text, "ssd") == [
        ("Anchors", "anchor"),
        ("mAP", "mean average precision"),
        ("region proposal network", "region proposal network"),
    ]
    assert found("its anchor", "dpm") == [("anchor", "anchor (of a part)")]
    assert glossary()["anchor"].link("ssd") == "ssd:anchors"
    assert glossary()["anchor"].link("hog") == "faster-rcnn:anchors"


def test_a_term_in_a_steps_text_explains_itself_and_leads_to_its_step(app):
    app.open("nms", "overlap").view.caption("", note := "Hinge loss is <b>no</b> tag & stays.")
    text = app.view.heading.text
    assert text.text() == note
    assert QTextDocumentFragment.fromHtml(QLabel.text(text)).toPlainText() == note
    on_term = QPoint(12, app.settle().view.heading.text.height() // 2)
    QTest.mouseMove(text, on_term + QPoint(1, 0))
    QTest.mouseMove(text, on_term)
    app.wait(QToolTip.text, 5)
    assert html.escape(glossary()["hinge loss"].text) in QToolTip.text()
    QTest.mouseClick(text, Qt.MouseButton.LeftButton, pos=on_term)
    assert (app.settle().run.method.name, app.workspace.step) == ("svm", "margin")
