"""The papers' figures: one data set and metric at a time, each point with its source."""

import html
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gui.tools.history.chart import Chart
from gui.tools.history.content import Benchmark
from gui.tools.history.points import published_row
from gui.tools.widgets import yielding
from gui.views.controls import Segments
from gui.views.layout import column, fill, label, row
from gui.views.theme import theme

_CAUTION = (
    "The hardware and the training data differ from source to source: small gaps mean little."
)


class Published(QWidget):
    def __init__(
        self, benchmarks: Mapping[str, Benchmark], choose: Callable[[str, int], None]
    ) -> None:
        super().__init__()
        self._benchmarks = benchmarks
        self.benchmark = next(iter(benchmarks.values()))
        self.choices = Segments({name: name for name in benchmarks}, lambda name: choose(name, -1))
        self.chart, self.about = Chart(), yielding(label(style="body", wrap=True))
        self.about.setTextFormat(Qt.TextFormat.RichText)
        self.about.setOpenExternalLinks(True)
        self.chart.chosen.connect(lambda figure: choose(self.benchmark.name, figure))
        top = row(self.choices, (yielding(label(_CAUTION, "muted")), 1), spacing=12)
        fill(self, column(top, (self.chart, 1), self.about), 6)

    def refresh(self) -> None:
        benchmark = self.benchmark
        self.chart.present(
            f"As published, on {benchmark.name}. Up and left is better.",
            f"{benchmark.metric}, %",
            ("Detector", "%", "Time", "Hardware", "Source"),
            [published_row(figure) for figure in benchmark.figures],
        )
        self.about.setMinimumHeight(theme.em(3.2))
        self._describe(self.chart.table.currentRow())

    def present(self, name: str, figure: int) -> None:
        benchmark = self._benchmarks.get(name) or next(iter(self._benchmarks.values()))
        self.choices.present(benchmark.name)
        if benchmark is not self.benchmark or not self.chart.rows:
            self.chart.select(-1)
            self.benchmark = benchmark
            self.refresh()
        self.chart.select(figure)
        self._describe(self.chart.table.currentRow())

    def _describe(self, index: int) -> None:
        if index < 0:
            self.about.setText("Click a point or a row for its source.")
            return
        figure, benchmark = self.benchmark.figures[index], self.benchmark
        source = figure.source
        facts = (
            f"{figure.accuracy}% {benchmark.metric} on {benchmark.name}; {figure.speed} "
            f"{source.unit}; hardware: {source.hardware}. {source.note}"
        )
        name, facts, title = map(html.escape, (figure.name, facts, source.title))
        link = f'<a href="{source.url}" style="color:{theme.ink("kept")}">{title}</a>'
        self.about.setText(f"<b>{name}</b>: {facts}<br>{link}")
