"""One contender's model and parameters."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QScrollArea

from algorithms.boxes.result import RESULT
from algorithms.debugging.influence import main_parameters
from algorithms.pipeline import InputError, Method, Settings
from gui.shell.parameter_row import ParameterRow
from gui.state.compare import Contender
from gui.tools.widgets import combo, yielding
from gui.views.layout import column, label, scrolling
from gui.views.theme import theme


class SettingsPanel(QScrollArea):
    def __init__(self, change: Callable[[Contender], None], refuse: Callable[[str], None]) -> None:
        super().__init__()
        scrolling(self)
        self._change, self._refuse = change, refuse
        self._method: Method | None = None
        self._contender, self._type_size = Contender(""), theme.font_size
        self._defaults: Settings = {}
        self.rows: dict[str, ParameterRow] = {}

    def present(self, method: Method, contender: Contender, defaults: Settings) -> None:
        """`defaults` are the model's own, where it has any."""
        self._defaults = {n: each.default for n, each in method.parameters.items()} | {**defaults}
        if method is not self._method or theme.font_size != self._type_size:
            self._build(method)
        self._method, self._contender, self._type_size = method, contender, theme.font_size
        if method.models:
            model = contender.model or method.models.default
            if self.models.findData(model) < 0:
                self.models.addItem(f"Model: {Path(model).name}", model)
            self.models.setCurrentIndex(self.models.findData(model))
        for name, each in self.rows.items():
            each.present(contender.settings.get(name, self._defaults[name]), self._defaults[name])

    def _build(self, method: Method) -> None:
        """The main parameters come first, then the others from the last step back."""
        self.models, self.presets = yielding(combo("Model")), yielding(combo("Preset"))
        for entry in method.models.entries() if method.models else ():
            self.models.addItem(f"Model: {entry.name}", entry.name)
        self.models.activated.connect(
            lambda: self._change(replace(self._contender, model=self.models.currentData()))
        )
        self.presets.setPlaceholderText("Use a preset")
        self.presets.addItems(["Defaults", *method.presets])
        self.presets.textActivated.connect(partial(self._use_preset, method))
        steps = reversed(method.lineage(RESULT))
        parameters = [*main_parameters(method), *(p for step in steps for p in step.parameters)]
        parameters = list({each.name: each for each in parameters}.values())
        self.rows = {p.name: ParameterRow(p, partial(self._set, p.name)) for p in parameters}
        choices = [self.models, self.presets] if method.models else [self.presets]
        title = label(method.title, "caption")
        self.setWidget(column(title, *choices, *self.rows.values(), None, margin=2))

    def _use_preset(self, method: Method, name: str) -> None:
        self.presets.setCurrentIndex(-1)
        self._change(replace(self._contender, settings=method.presets.get(name, {})))

    def _set(self, name: str, typed: object) -> None:
        parameter = self.rows[name].parameter
        try:
            settings = {**self._contender.settings, name: parameter.parse(typed)}
        except InputError as error:
            self._refuse(str(error))
            return
        if settings[name] == self._defaults[name]:
            del settings[name]
        self._change(replace(self._contender, settings=settings))
