"""One window size, many picture sizes. A method says what its levels are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QWidget

from algorithms.pipeline import Array, Report, Run
from gui.shell.page import Page, Selection, Sheet, Timeline, picture_of
from gui.views import Axis, Bars, Boxes, Canvas, Layer, Picture, Plot, column, row, tint
from gui.views.pointer import Point


@dataclass(frozen=True)
class Rung:
    scale: float
    size: tuple[int, int]  # width, height
    grid: tuple[int, int]  # columns and rows of windows
    stride: int


class PyramidPage(Page):
    @classmethod
    def rungs(cls, run: Run) -> list[Rung]:
        raise NotImplementedError

    @classmethod
    def level_image(cls, run: Run, level: int) -> Array:
        raise NotImplementedError

    def window_near(self, run: Run, level: int, point: Point) -> Array:
        """The box, in the picture, of the level's window that is nearest to a point."""
        raise NotImplementedError

    def example(self, run: Run) -> tuple[int, Point]:
        """The level and point to show until the user chooses."""
        raise NotImplementedError

    def build(self) -> QWidget:
        self.levels, self.picture, self.counts = Canvas(), self.picture_canvas(), Plot()
        self.picture.on.pick = self.pin
        self.levels.on.pick = lambda at: self.pin(
            (at[0] * self.facts["scale"], at[1] * self.facts["scale"])
        )
        self.counts.on.pick = lambda at: self.seek(round(at[0]) - 1)
        return column((row((self.levels, 1), (self.picture, 1)), 2), (self.counts, 1))

    @classmethod
    def thumbnail(cls, run: Run, step: str) -> Sequence[Layer]:
        rungs = cls.rungs(run)
        levels = sorted({int(len(rungs) * share) for share in (0, 0.18, 0.36, 0.55) if rungs})
        lefts = np.cumsum([0] + [rungs[level].size[0] * 1.03 for level in levels])
        return [
            Picture(
                cls.level_image(run, level),
                (left, -rungs[level].size[1], left + rungs[level].size[0], 0),
            )
            for level, left in zip(levels, lefts, strict=False)
        ]

    def point_at(self, report: Report) -> None:
        if report.candidate is not None:
            x, y = report.candidate.reshape(2, 2).mean(axis=0).tolist()
            self.pin((x, y))
        self.seek(report.focus.get("level", 0))

    def compose(self, run: Run, selection: Selection, sheet: Sheet) -> None:
        rungs, window = self.rungs(run), run[self.step].window
        sheet.facts["scale"] = 1.0
        if not rungs:
            sheet.draw(
                self.levels,
                "The window does not fit",
                picture_of(run),
                Boxes((0, 0, *window), "rejected"),
                extent=(-2, -2, *np.maximum(run["input"].size, window) + 2),
            )
            sheet.draw(self.picture, "The picture", picture_of(run))
            sheet.draw(self.counts, "No windows")
            sheet.formula = "0 levels, 0 windows"
            return
        default_level, default_point = self.example(run)
        level = self.frame(selection, len(rungs), default_level)
        rung, box = (
            rungs[level],
            self.window_near(run, level, selection.get("point") or default_point),
        )
        sheet.timeline = Timeline(level, len(rungs), "level", rate=max(3, len(rungs) / 12))
        sheet.facts["scale"] = rung.scale
        size = "{} × {}".format(*window)
        covers = "{:.0f} × {:.0f}".format(*np.multiply(window, rung.scale))
        sheet.draw(
            self.levels,
            "Level {}: {} × {}. The window stays {}".format(level + 1, *rung.size, size),
            Boxes((0, 0, *run["input"].size), "window", width=0, fill=1),
            Boxes(
                [(0, 0, *each.size) for each in rungs[:: len(rungs) // 40 + 1]],
                "neutral",
                width=1,
                opacity=0.45,
            ),
            Picture(self.level_image(run, level)),
            Boxes(box / rung.scale, "current"),
            extent=(0, 0, *np.add(run["input"].size, 1)),
        )
        sheet.draw(
            self.picture,
            f"In the picture it covers {covers}",
            picture_of(run),
            Boxes(box, "current", width=3),
        )
        counts = np.array([np.prod(each.grid) for each in rungs])
        sheet.draw(
            self.counts,
            f"Places for the window, by level: {counts.sum():,} in all",
            Bars(np.arange(len(rungs)) + 1, counts),
            Bars(level + 1, counts[level], "current", labels=[f"{counts[level]:,}"]),
            x=Axis(whole=True),
            y=Axis(
                range=(0, counts.max() * 1.3), ticks={0: "0", counts.max(): f"{counts.max():,}"}
            ),
        )
        factor = float(run.settings["scale_factor"])
        sheet.formula = (
            f"scale = {factor:g}<sup>{np.log(rung.scale) / np.log(factor):.0f}</sup> = "
            f"{tint(f'{rung.scale:.2f}', 'tint1')} &emsp; {size} · "
            f"{tint(f'{rung.scale:.2f}', 'tint1')} = "
            f"{tint(covers, 'current')} &emsp; {rung.grid[0]} across × {rung.grid[1]} down, "
            f"{rung.stride} px apart = {tint(counts[level], 'current')} windows"
        )
