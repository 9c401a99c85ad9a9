"""Random use of all else as well: the tools, the user's own detectors, and lectures.

A tool needs several actions in a row to get anywhere, so the monkey stays with one for a spell.
"""

import html
import re
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QProgressDialog

from algorithms.foreign.methods import loaded_as
from algorithms.formats.samples import lecture_titles
from algorithms.registry import ready_names
from gui.app.finder import Finder
from gui.lessons.shared.result import MODE
from gui.shell.term_label import TermLabel
from gui.tools.tuning.job import JobBar
from gui.tools.windows import TOOLS
from tests.gui.driver import LEFT
from tests.gui.soak.belongings import Belongings
from tests.gui.soak.controls import use_a_control
from tests.gui.soak.lessons import Monkey

_SPELL = 14  # actions
_QUERIES = "", "anchor", "hog cells", "iou", "pyramid", "zoom", "loss", "no such thing"
_EXPORTS = (
    "Export this step…", "Export it for the browser…", "Export its playback…",
    "Copy this step as a picture", "Copy settings as a command", "Copy settings as Python",
    "Copy settings as an OpenCV call",
)  # fmt: skip
_EDITS = (
    "Add this scene", "Add this scene", "Add this scene", "Add a text slide", "Save lecture",
    "Add the answer to “Why not here?”", "Copy the chosen scenes", "Paste scenes",
    "Use this picture throughout the section", *(f"Add {t.scene}" for t in TOOLS if t.scene),
)  # fmt: skip
_LECTURE_FILES = (
    "New lecture", "Open lecture…", "Recover unsaved scenes", "Save lecture as…",
    "Export as a PDF handout…", "Export for the browser…",
)  # fmt: skip
_ON_STAGE = (
    "Next step", "Next step", "Next step", "Next step", "Previous step", "Forward", "Back",
    "Grid of scenes", "Back from a jump", "Restore the scene", "Pen", "Erase the ink", "Spotlight",
    "Blank the screen while presenting", "Enlarge a panel",
)  # fmt: skip
# What must have come to its end at least once, besides every kind of action.
_OUTCOMES = (
    "shown: onnx", "shown: detections", "shown: a function", "done: Evaluating", "done: Sweeping",
    "done: Tuning", "done: Training", "done: Running", "done: Diagnosing", "saved: .html",
)  # fmt: skip


class ToolMonkey(Monkey):
    def __init__(self, app, folder, monkeypatch, seed):
        super().__init__(app, folder, ready_names(labs=True), seed)
        self.window, self.own = app.window, Belongings(folder)
        self.own.answer_dialogs(self, monkeypatch)
        self.window.menus.actions["Start the camera"].setEnabled(False)  # The finder omits it.
        self.files += self.own.pictures
        self._count_outcomes(monkeypatch)
        self._round, self._spell, self._left = [], {}, 0
        self._impatience = QTimer(self.window, interval=8000)
        self._impatience.timeout.connect(self._cancel_export)

    def left_out(self):
        kinds = {action.__name__ for spell in self._spells() for action in spell}
        return sorted(kind for kind in {*kinds, *_OUTCOMES} if not self.counts[kind])

    def act(self):
        self._impatience.start()
        if not self._left:
            self._begin_spell()
        self._left -= 1
        self.do_one_of(self._spell)
        self._impatience.stop()

    def linger(self):
        """Now and then it lets a tool finish."""
        if self.lesson not in self._spell or len(self._spell) > 1:
            self.wait_for(lambda: not self.window.busy, self.pick((0, 0, 0.1, 0.3, 2)))
        super().linger()
        if dialog := self.window.own_code.dialog:
            self.pick((dialog.run.click, dialog.run.click, dialog.reject))()
        for dialog in self.window.findChildren(QDialog):
            if dialog.isVisible():
                use_a_control(self, dialog)
                dialog.reject()

    def _spells(self):
        lesson, own = self.lesson, {self.own_picture: 1, self.step: 4, self.lesson: 4}
        return [
            *[{lesson: 1}] * 6,
            {self.ask: 2, self.why_not_here: 5, self.detector: 1, lesson: 2},
            {self.debugger: 6, self.detector: 1, lesson: 3},
            {self.bench: 7, self.evaluate: 2, self.detector: 0.5, self.baseline: 1},
            {self.bench: 6, self.sweep: 1.5, self.tune: 1.5, self.detector: 0.5},
            {self.teach: 7, self.train: 1},
            {self.label: 6, self.own_picture: 1, self.undo: 1},
            {self.video: 2, self.video_bar: 3, self.video_plots: 5, self.step: 1},
            {self.compare: 8, self.own_picture: 1},
            {self.inspector: 2, self.history: 3, self.checker: 3, self.step: 1},
            {self.export: 4, lesson: 3, self.step: 2},
            {self.finder: 2, self.glossary: 2, self.side_panel: 4, self.home: 1, self.step: 1},
            {self.onnx_file: 2, self.diagnose: 4, **own},
            {self.function: 2, self.save_function: 1, self.detections_file: 2, **own},
            {self.edit_lecture: 4, self.lecture_panel: 6, self.step: 2},
            {self.edit_lecture: 3, self.lecture_panel: 4, self.lecture_file: 1.5, lesson: 2},
            {self.present: 10, self.ready_lecture: 0.7, self.mouse: 2},
        ]

    def _begin_spell(self):
        """Each comes once in a round. Half of the time, what the last one began goes on behind."""
        spells = self._spells()
        self._round = self._round or self.rng.permutation(len(spells)).tolist()
        self._spell, self._left = spells[self._round.pop()], _SPELL
        self.window.presenter.leave()
        self.window.leave_home()
        if self.rng.integers(2):
            self.window.live.stop()
            for tool in self.window.tools.values():
                tool.close()
        self.window.activateWindow()
        if self.detector in self._spell or self.label in self._spell:
            self.detector()
            self.wait_for(lambda: not self.workspace.workers.files.busy, 5)

    def _count_outcomes(self, monkeypatch):
        start = JobBar.start

        def counted(bar, title, work, done, *more, **options):
            def finish(outcome):
                self.counts[f"done: {title.split()[0]}"] += 1
                done(outcome)

            start(bar, title, work, finish, *more, **options)

        def shown():
            name = self.workspace.method.name
            if self.app.view.error is None and name not in self.lessons:
                self.counts[f"shown: {'a function' if loaded_as(name) else name}"] += 1

        def said(text):
            if saved := re.fullmatch(r"Saved .*(\.\w+)", text):
                self.counts[f"saved: {saved[1]}"] += 1

        monkeypatch.setattr(JobBar, "start", counted)
        self.app.view.settled.connect(shown)
        self.workspace.status.connect(said)

    def _cancel_export(self):
        if isinstance(dialog := QApplication.activeModalWidget(), QProgressDialog):
            dialog.cancel()

    def _command(self, *names):
        self.window.menus.actions[self.pick(names)].trigger()

    def _tool(self, widget):
        return self.window.open_tool(next(each for each in TOOLS if each.widget == widget))

    def _use(self, part):
        return use_a_control(self, part)

    def _use_tab(self, tab):
        self.window.reveal(tab)
        return self._use(tab)

    def _start_on_bench(self, tab):
        bench = self._tool("Bench")
        bench.tabs.setCurrentWidget(page := getattr(bench, tab))
        self.wait_for(lambda: not bench.job.busy, 1)
        could = page.start.isEnabled()
        page.start.click()
        self.wait_for(lambda: not bench.job.busy, self.pick((0, 3, 8)))
        return could

    def lesson(self):
        super().act()

    def detector(self):
        quick = (partial(self.workspace.open, method=name) for name in ("viola-jones", "hog"))
        self.pick((*quick, self.onnx_file, self.detections_file, self.function))()
        self.own_picture()

    def own_picture(self):
        self.window.files.open(self.pick(self.own.pictures))

    def onnx_file(self):
        self.window.files.open(self.own.onnx)

    def function(self):
        self.window.files.open(self.own.function)
        if dialog := self.window.own_code.dialog:
            dialog.run.click()

    def save_function(self):
        self.own.edit_function(self)

    def detections_file(self):
        picture = self.pick(self.own.pictures)
        self.workspace.open(method="detections", model=str(self.own.detections), picture=picture)

    def diagnose(self):
        return self._use(self._tool("Diagnoser"))

    def why_not_here(self):
        return self._use_tab(self.window.why)

    def debugger(self):
        return self._use_tab(self.window.stepper)

    def side_panel(self):
        return self._use_tab(self.window.sidebar.tabs.widget(0))

    def baseline(self):
        self.pick((self.workspace.pin, self.workspace.pin, self.workspace.unpin))()

    def bench(self):
        return self._use(self._tool("Bench"))

    def evaluate(self):
        return self._start_on_bench("accuracy")

    def sweep(self):
        return self._start_on_bench("sweeps")

    def tune(self):
        return self._start_on_bench("search")

    def teach(self):
        return self._use(self._tool("Teacher"))

    def train(self):
        teacher = self._tool("Teacher")
        teacher.add([self.pick(self.own.pictures)])
        self.wait_for(lambda: not teacher.reading.busy, 3)
        could = teacher.train_button.isEnabled()
        teacher.train_button.click()
        self.wait_for(lambda: not teacher.job.busy, self.pick((0, 8)))
        return could

    def label(self):
        if "result" not in self.workspace.method.step_names:
            return False
        self.workspace.go_to("result")
        self.wait_for(lambda: not self.app.view.stale, 2)
        if "result_mode" in self.workspace.declared:
            self.app.view.perform(MODE.to("truth"))
        return self._use(self.app.view.page)

    def video(self):
        self.pick((partial(self.window.files.open, self.own.video), self.window.live.toggle))()

    def video_bar(self):
        return self._use(self.window.live)

    def video_plots(self):
        return self._use(self._tool("VideoTool"))

    def compare(self):
        return self._use(self._tool("Compare"))

    def inspector(self):
        return self._use(self._tool("Inspector"))

    def history(self):
        return self._use(self._tool("History"))

    def checker(self):
        return self._use(self._tool("Checker"))

    def export(self):
        self._command(*_EXPORTS)

    def home(self):
        self.window.show_home()
        self.pick(list(self.window.home.methods.values())).click()

    def finder(self):
        self.window.find_anything()
        finder = self.window.findChildren(Finder)[-1]
        finder.query.setText(self.pick(_QUERIES))
        for _ in range(self.rng.integers(4)):
            QTest.keyClick(finder.query, Qt.Key.Key_Down)
        QTest.keyClick(finder.query, Qt.Key.Key_Return)

    def glossary(self):
        links = [
            (text, html.unescape(term))
            for text in self.app.view.heading.findChildren(TermLabel)
            for term in re.findall(r'href="(.*?)"', QLabel.text(text))
        ]
        if links:
            text, term = self.pick(links)
            self.pick((text.linkHovered, text.linkActivated)).emit(term)
        return bool(links)

    def edit_lecture(self):
        self._command(*_EDITS)

    def lecture_panel(self):
        self.window.presenter.leave()
        return self._use_tab(self.window.lectures)

    def lecture_file(self):
        self._command(*_LECTURE_FILES)

    def ready_lecture(self):
        self._command(*lecture_titles().values())

    def present(self):
        if not self.window.presenter.active:
            self._command("Present")
        self._command(*_ON_STAGE)
        if (grid := self.window.presenter.grid).isVisible():
            QTest.mouseClick(grid.viewport(), LEFT)
