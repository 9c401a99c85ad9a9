"""Random use of the lessons."""

import time
from collections import Counter

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt

from algorithms.formats.samples import SAMPLES
from algorithms.pipeline import Choice, Real
from tests.gui.driver import LEFT, NONE, Driver

NAMES = ("Left", "Right", "Up", "Down", "Home", "End", "Space", "PageDown", "PageUp", "F8", "F11")
KEYS = [getattr(Qt.Key, f"Key_{name}") for name in (*NAMES, "F10")]


class Monkey:
    """Never waits for the window, so that most actions land in the middle of some work."""

    def __init__(self, app, folder, lessons, seed=7):
        self.lessons, self.counts = lessons, Counter()
        self.app, self.workspace, self.rng = app, app.workspace, np.random.default_rng(seed)
        (folder / "bad.png").write_text("words")
        self.files = [
            folder / "bad.png",
            *(SAMPLES[name].path for name in ("chelsea", "box", "campus")),
        ]

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def act(self):
        actions = {
            self.method: 2,
            self.step: 14,
            self.slider: 14,
            self.reset: 8,
            self.mouse: 34,
            self.key: 22,
            self.file: 2,
            self.cancel: 3,
            self.theme: 0.2,
            self.ask: 2,
            self.undo: 2,
            self.zoom: 2,
            self.close_at_work: 0.3,
        }
        self.do_one_of(actions)

    def pick_by_weight(self, options):
        weights = np.array(list(options.values()))
        return list(options)[self.rng.choice(len(options), p=weights / weights.sum())]

    def do_one_of(self, actions):
        """An action that finds nothing to work on returns False, and is not counted."""
        action = self.pick_by_weight(actions)
        self.counts[action.__name__] += action() is not False

    def linger(self):
        self.wait_for(lambda: not self.app.view.stale, self.pick((0, 0.02, 0.3)))

    def wait_for(self, done, seconds):
        patience = time.monotonic() + seconds
        self.app.wait(lambda: done() or time.monotonic() > patience)

    def method(self):
        self.workspace.open(method=self.pick(self.lessons))

    def step(self):
        self.workspace.go_to(self.pick(self.workspace.method.step_names))

    def slider(self):
        if not self.workspace.method.parameters:
            return False
        parameter = self.pick(list(self.workspace.method.parameters.values()))
        if isinstance(parameter, Real):
            values = (
                parameter.low,
                parameter.high,
                parameter.snap(self.rng.uniform(parameter.low, parameter.high)),
            )
        else:
            values = parameter.options if isinstance(parameter, Choice) else (False, True)
        self.workspace.set_parameters({parameter.name: self.pick(values)})
        return True

    def reset(self):
        self.workspace.reset_parameters()

    def mouse(self):
        panels = [each for each in self.app.view.page.panels if each.isVisible()]
        return bool(panels) and self.click_or_drag(self.pick(panels))

    def click_or_drag(self, panel):
        size = np.array(panel.surface.size().toTuple())
        first, last = (QPointF(*self.rng.uniform(-0.05, 1.05, 2) * size) for _ in "ab")
        last = self.pick((first, last))
        self.app.send(panel, QEvent.Type.MouseMove, first, NONE, NONE)
        self.app.send(panel, QEvent.Type.MouseButtonPress, first, LEFT, LEFT)
        self.app.send(panel, QEvent.Type.MouseMove, last, NONE, LEFT)
        self.app.send(panel, QEvent.Type.MouseButtonRelease, last, LEFT, NONE)

    def key(self):
        self.app.type(self.pick(KEYS))

    def file(self):
        noise = self.rng.integers(0, 256, (*self.rng.integers(1, 200, 2), 3), np.uint8)
        self.workspace.open(picture=self.pick([*self.files, noise]))

    def cancel(self):
        self.app.type(Qt.Key.Key_Escape)

    def ask(self):
        corner = self.rng.uniform(0, 150, 2)
        self.workspace.mark(np.r_[corner, corner + self.rng.uniform(1, 150, 2)], ask=True)

    def undo(self):
        self.pick((self.workspace.undo, self.workspace.redo))()

    def zoom(self):
        self.app.window.menus.actions[self.pick(("Zoom in", "Zoom out", "Fit"))].trigger()

    def close_at_work(self):
        """A second window starts on something slow, and is closed at once."""
        other = Driver()
        other.workspace.open(method=self.pick(self.lessons))
        other.wait(lambda: other.workspace.ready).close()
        self.app.window.activateWindow()

    def theme(self):
        self.app.window.set_dark(bool(self.rng.integers(2)))
