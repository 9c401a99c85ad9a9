"""Compare's window. The contenders run one at a time, so that none slows another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from algorithms.evaluation.agreement import NO_BOX, Agreement
from algorithms.pipeline import Array
from algorithms.pipeline.models import MODEL, NotFetched
from algorithms.registry import ENTRIES, get_method, method_names
from gui.shell.dialogs import choose_model_file
from gui.shell.opening import Request
from gui.shell.workspace import ANY_CLASS, Workspace
from gui.state.compare import CompareState, Contender
from gui.tools.compare.card import Card, Cards
from gui.tools.compare.contest import LINE_UPS, Outcome, agreement_of, rival_of, run_contender
from gui.tools.compare.costs import Costs
from gui.tools.compare.settings import SettingsPanel
from gui.tools.compare.sheet import AGREED, DISPUTED, MISSED, UNOPPOSED
from gui.tools.compare.wording import describe_agreement, describe_finding
from gui.tools.tuning.job import JobBar
from gui.tools.widgets import combo, step_aside, yielding
from gui.views.canvas import Camera
from gui.views.layout import button, column, fill, label, row
from gui.views.legend import Legend
from gui.views.pointer import Point
from gui.views.theme import theme

LETTERS, FEWEST = "ABCD", 2
_TWICE = "The main window's method, twice"


class Compare(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.picture = workspace, workspace.picture
        self.state = CompareState()
        self.outcomes: list[Outcome | None] = []  # The latest of each, which may be out of date.
        self.agreement: Agreement | None = None  # Among those that are up to date.
        self._stopped = False
        camera = Camera()
        self.cards = [Card(letter, camera, self._fetch) for letter in LETTERS]
        for place, card in enumerate(self.cards):
            card.methods.activated.connect(partial(self._choose_method, place))
            card.tune.clicked.connect(partial(self._tune, place))
            card.remove.clicked.connect(partial(self._remove, place))
            card.canvas.on.click = partial(self._choose_finding, card)
        self.job, self.costs = JobBar(workspace.workers), Costs(LETTERS, self._open_step)
        self.job.cancel_button.clicked.connect(self._stop)
        self.settings = SettingsPanel(self._change_tuned, lambda text: self.job.say([text]))
        self.verdict = yielding(label(style="body"))
        self.why = [button(f"Why not {x}?", partial(self._ask, n)) for n, x in enumerate(LETTERS)]
        self._table, legend = Cards(self.cards), Legend()
        legend.present([AGREED, DISPUTED, MISSED, UNOPPOSED], on_picture=True)
        cards = row((column((self._table, 1), legend, spacing=3), 1), self.settings, spacing=8)
        verdict = row((self.verdict, 1), *self.why)
        fill(self, column(self._controls(), (cards, 1), verdict, self.costs), 8)
        workspace.run_changed.connect(self._follow_picture)
        workspace.code_loaded.connect(self._follow_code)

    @property
    def chosen(self) -> int | None:
        """The chosen finding, once there is one of that number."""
        count = len(self.agreement.boxes) if self.agreement else 0
        return self.state.chosen if self.state.chosen in range(count) else None

    def set_state(self, state: CompareState) -> None:
        """Without contenders, the main window's method meets a rival."""
        if not state.contenders:
            self.picture, first = self.workspace.picture, self._from_main_window()
            state = replace(state, contenders=(first, rival_of(first)))
        self.state, self.outcomes, self.agreement = state, [None] * len(state.contenders), None
        self._advance()

    def line_up(self, contenders: Sequence[Contender]) -> None:
        self.set_state(CompareState(tuple(contenders), self.state.any_class))

    def change(self, place: int, contender: Contender) -> None:
        contenders = list(self.state.contenders)
        contenders[place] = contender
        self.state = replace(self.state, contenders=tuple(contenders))
        self._restart()

    def showEvent(self, event: QShowEvent) -> None:
        if not self.state.contenders:
            self.set_state(self.state)
        self._follow_picture()
        if self.agreement is None:
            self._advance()
        self._draw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.isVisible():  # the theme, or its type
            QTimer.singleShot(0, self, self._draw)  # Qt is still going through our widgets.
        elif event.type() == QEvent.Type.ActivationChange:
            self._follow_picture()  # A video may have been frozen.

    def closeEvent(self, event: QCloseEvent) -> None:
        """Keep the line-up, but free the runs' memory."""
        self.job.cancel()
        self.outcomes, self.agreement = [None] * len(self.outcomes), None
        for card in self.cards:
            card.outcome = None

    def _controls(self) -> QWidget:
        self.line_ups = combo("Line-up")
        self.line_ups.setPlaceholderText("Choose a line-up")
        self.line_ups.addItems([*LINE_UPS, _TWICE])
        self.line_ups.textActivated.connect(self._choose_line_up)
        self.add = button("Add a method", self._add)
        self.any_class = QCheckBox("Ignore classes")
        self.any_class.setToolTip("Boxes agree wherever they overlap, whatever they are called.")
        self.any_class.toggled.connect(self._ignore_classes)
        self.resume = button("Go on", self._restart)
        return row(self.line_ups, self.add, self.any_class, self.resume, (self.job, 1), spacing=10)

    def _from_main_window(self) -> Contender:
        if self.workspace.method.name in method_names():
            return Contender.of(self.workspace.run)
        return Contender(next(iter(LINE_UPS.values()))[0])

    def _choose_line_up(self, name: str) -> None:
        self.line_ups.setCurrentIndex(-1)
        methods = LINE_UPS.get(name, ())
        self.line_up([Contender(each) for each in methods] or [self._from_main_window()] * 2)
        if name == _TWICE:
            self._tune(1)

    def _choose_method(self, place: int, _: object) -> None:
        name, model = self.cards[place].methods.currentData(), None
        if ENTRIES[name].needs_file and not (model := choose_model_file(self, get_method(name))):
            self._draw()
            return
        self.change(place, Contender(name, model))

    def _ignore_classes(self, any_class: bool) -> None:
        if any_class != self.state.any_class:
            self.state = replace(self.state, any_class=any_class)
            self._restart()

    def _add(self) -> None:
        contenders = self.state.contenders
        self.state = replace(self.state, contenders=(*contenders, contenders[-1]))
        self.outcomes.append(self.outcomes[-1])
        self._restart()

    def _remove(self, place: int, _: object = None) -> None:
        contenders = list(self.state.contenders)
        del contenders[place], self.outcomes[place]
        self.state, self.agreement = CompareState(tuple(contenders), self.state.any_class), None
        self._advance(only_compare=True)  # The cards move up at once, whatever is still to run.

    def _tune(self, place: int, _: object = None) -> None:
        self.state = replace(self.state, tuned=None if self.state.tuned == place else place)
        self._draw()

    def _change_tuned(self, contender: Contender) -> None:
        if self.state.tuned is not None:
            self.change(self.state.tuned, contender)

    def _follow_picture(self) -> None:
        picture = self.workspace.picture
        changed = (picture.source.key, picture.path) != (self.picture.source.key, self.picture.path)
        if changed and self.isVisible() and not self.workspace.live:
            self.picture = picture
            self.cards[0].canvas.reset_zoom()
            self._restart()

    def _follow_code(self) -> None:
        """A user's file has been loaded: what its version before found is out of date."""
        self.outcomes = [
            each if each and each.method is get_method(each.method.name) else None
            for each in self.outcomes
        ]
        if self.isVisible():
            self._restart()
        else:
            self.agreement = None

    def _fetch(self, missing: NotFetched) -> None:
        """The main window asks first, and shows the progress."""

        def retry() -> None:
            self.outcomes = [each if each and each.finished else None for each in self.outcomes]
            self._restart()

        self.workspace.fetch_needed.emit(missing, Request(then=retry))

    def current(self) -> list[Outcome | None]:
        """The outcomes, with None for each that is out of date."""

        def is_current(outcome: Outcome, contender: Contender) -> bool:
            then, now = outcome.picture, self.picture.source
            return (outcome.contender, then.key, then.file) == (contender, now.key, now.file)

        return [
            each if each and is_current(each, contender) else None
            for contender, each in zip(self.state.contenders, self.outcomes, strict=True)
        ]

    def _restart(self) -> None:
        self.state, self.agreement = replace(self.state, chosen=None), None
        self._advance()

    def _stop(self) -> None:
        self._stopped = True
        self._draw()

    def _advance(self, only_compare: bool = False) -> None:
        """Run the first contender that is out of date, if any, and compare all that are not."""
        current, picture = self.current(), self.picture.source
        place = current.index(None) if None in current else 0
        contender, before = self.state.contenders[place], self.outcomes[place]
        by_class, chosen = not self.state.any_class, self.state.chosen

        def work() -> Agreement:
            if not (only_compare or current[place]):
                current[place] = run_contender(contender, picture, before)
            return agreement_of(current, by_class)

        def adopt(agreement: Agreement) -> None:
            self.outcomes[place] = current[place] or before
            self.agreement = agreement
            if self.state.chosen != chosen:  # It was chosen among the findings before these.
                self.state = replace(self.state, chosen=None)
            if None in current:
                self._advance()
            else:
                self._draw()

        self._stopped = False
        self.job.start(f"Running {LETTERS[place]}", work, adopt)
        self._draw()

    def _draw(self) -> None:
        current, count = self.current(), len(self.state.contenders)
        self._table.present(count, self.picture.source.pixels)
        for place, card in enumerate(self.cards[:count]):
            card.remove.setVisible(count > FEWEST)
            card.tune.setChecked(place == self.state.tuned)
            self._draw_card(place, current[place])
        self.any_class.setChecked(self.state.any_class)
        self.add.setEnabled(count < len(LETTERS))
        self.resume.setVisible(self._stopped)
        finished = (outcome.finished if outcome else None for outcome in current)
        methods = (contender.method for contender in self.state.contenders)
        self.costs.present(list(zip(methods, finished, strict=True)))
        self._draw_settings()
        self._draw_verdict(current)

    def _draw_card(self, place: int, outcome: Outcome | None) -> None:
        card, contender = self.cards[place], self.state.contenders[place]
        card.introduce(contender)
        if outcome and self.agreement:
            card.show_outcome(outcome, self.agreement, place, self.chosen)
        elif outcome is None or outcome is not card.outcome:
            # While only its settings change, a card keeps its boxes, marked as being computed.
            drawn = card.outcome
            stays = (
                drawn is not None
                and not self._stopped
                and drawn.picture.key == self.picture.source.key
                and replace(drawn.contender, settings=contender.settings) == contender
            )
            picture = None if stays else self.picture.source.pixels
            card.show_waiting("Stopped" if self._stopped else "Computing…", picture)

    def _draw_settings(self) -> None:
        self.settings.setVisible(self.state.tuned is not None)
        self.settings.setFixedWidth(theme.em(19))
        if (tuned := self.state.tuned) is not None:
            contender, outcome = self.state.contenders[tuned], self.outcomes[tuned]
            known = outcome is not None and outcome.method.name == contender.method
            self.settings.setEnabled(known)  # Until then, its module may not even be imported.
            if outcome and known:
                defaults = outcome.finished.run.defaults if outcome.finished else {}
                self.settings.present(outcome.method, contender, defaults)

    def _draw_verdict(self, current: Sequence[Outcome | None]) -> None:
        agreement, chosen = self.agreement, self.chosen
        missed = agreement.missed[chosen].tolist() if agreement and chosen is not None else []
        for place, each in enumerate(self.why):
            each.setVisible(place < len(missed) and missed[place])
        self.verdict.setMinimumHeight(self.add.sizeHint().height())
        if agreement and chosen is not None:
            self.verdict.setText(describe_finding(agreement, chosen, current, LETTERS))
        elif agreement and sum(bool(each and each.finished) for each in current) >= FEWEST:
            self.verdict.setText(describe_agreement(agreement))
        else:
            self.verdict.clear()

    def _choose_finding(self, card: Card, point: Point) -> None:
        self.state = replace(self.state, chosen=card.finding_at(point) if self.agreement else None)
        self._draw()

    def _ask(self, place: int) -> None:
        if self.agreement and self.chosen is not None:
            box, members = self.agreement.boxes[self.chosen], self.agreement.members[self.chosen]
            self._open_step(place, "result", box, self._class_of(members))

    def _class_of(self, members: Array) -> str:
        """What the first contender to have a finding calls it."""
        for outcome, index in zip(self.current(), members, strict=True):
            if outcome and outcome.finished and index != NO_BOX and not self.state.any_class:
                return str(outcome.finished.detections.labels[index])
        return ANY_CLASS

    def _open_step(
        self, place: int, step: str, missed: Array | None = None, label: str = ANY_CLASS
    ) -> None:
        """Bring the main window to a contender; with a box, ask why it is not found."""
        outcome = self.current()[place]
        if not (outcome and outcome.finished):
            return

        def then() -> None:
            step_aside(self, "the comparison")
            if missed is not None:
                self.workspace.mark(missed, ask=True, label=label)

        run, own = outcome.finished.run, self.picture
        # The main window may have gone on to another frame, and a lesson has its own sample.
        stays = own.chosen and own.source.key == self.workspace.picture.source.key
        self.workspace.open(
            method=run.method.name,
            picture=None if stays else own.path or own.source.pixels,
            model=run.sources[MODEL].name if run.method.models else None,
            settings=run.settings,
            step=step,
            then=then,
        )
