"""Using whichever control a part of the window has on show, so that a new one is soaked too."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QTabBar,
    QWidget,
)

from gui.views.panel import PanelView
from tests.gui.driver import LEFT, PLAIN

_TEXTS = (
    "",
    "cat",
    "3",
    "0.5",
    "-1",
    "1, 2, 4",
    "0:02",
    "<b>a & b",
    "ü 中",
    "# A\n$x^2$ and $\\frac{",
)
_WEIGHTS = {
    QAbstractButton: 2,
    PanelView: 3,
    QAbstractItemView: 4,
    QTabBar: 3,
    QComboBox: 1,
    QSlider: 1,
    QAbstractSpinBox: 1,
    QLineEdit: 1,
    QPlainTextEdit: 2,
}


def use_a_control(monkey, root):
    """Is there one?"""
    controls = {
        each: weight
        for each in root.findChildren(QWidget)
        if each.isVisible() and each.isEnabled() and not isinstance(each, QHeaderView)
        for kind, weight in _WEIGHTS.items()
        if isinstance(each, kind)
    }
    if controls:
        _use(monkey, monkey.pick_by_weight(controls))
    return bool(controls)


def _use(monkey, control):
    rng = monkey.rng
    match control:
        case QPushButton() if control.menu():
            control.menu().aboutToShow.emit()
            if actions := control.menu().actions():
                monkey.pick(actions).trigger()
        case QAbstractButton():
            control.click()
        case PanelView():
            monkey.click_or_drag(control)
        case QAbstractItemView():
            area = control.viewport()
            place = QPoint(int(rng.random() * area.width()), int(rng.random() ** 2 * area.height()))
            held = monkey.pick((PLAIN, PLAIN, PLAIN, Qt.KeyboardModifier.ShiftModifier))
            QTest.mouseClick(area, LEFT, held, place)
        case QTabBar():
            control.setCurrentIndex(int(rng.integers(control.count())))
        case QComboBox() if control.count():
            control.setCurrentIndex(index := int(rng.integers(control.count())))
            control.activated.emit(index)
        case QSlider():
            control.setValue(int(rng.integers(control.minimum(), control.maximum() + 1)))
        case QAbstractSpinBox():
            control.stepBy(int(rng.integers(-3, 4)))
        case QLineEdit() if not control.isReadOnly():
            control.selectAll()
            control.insert(monkey.pick(_TEXTS).replace("\n", " "))
            QTest.keyClick(control, Qt.Key.Key_Return)
        case QPlainTextEdit() if not control.isReadOnly():
            control.insertPlainText(monkey.pick(_TEXTS))
    if popup := QApplication.activePopupWidget():
        use_a_control(monkey, popup)
        popup.close()
