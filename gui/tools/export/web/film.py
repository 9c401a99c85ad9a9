"""All the states of one scene that a page can show. Equal pieces are stored once."""

import base64
import html
import json
import os
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from PySide6.QtWidgets import QWidget

from gui.shell.sheet_view import SheetView
from gui.shell.sheets import Sheet
from gui.shell.sheets.builds import LATEX, hidden_at, term
from gui.shell.slide import Slide
from gui.tools.export.web.album import Album
from gui.tools.export.web.board import Board
from gui.tools.export.web.drawing import typeset_formula
from gui.tools.export.web.markup import Markup, joined, paragraph, rich, tag
from gui.tools.export.web.tips import Names
from gui.views.formula import terms_of
from gui.views.layout import settle_layouts

_SLOT = re.compile(r'(<div class="art" data-art="([\d,]+) [\d,]+">)')
_GROUP = re.compile(r"(<g[^<]*(?:<[^g/][^<]*/>){24,}</g>)")  # of many shapes


@dataclass(frozen=True)
class Frame:
    bodies: list[int]  # for each build, as its place among the film's pieces
    hidden: list[list[str]]  # for each build, the names of what has not come yet


@dataclass(frozen=True)
class Track:
    """The frames that a slider or a playback moves through."""

    name: str
    labels: list[str]
    frames: list[Frame]
    start: int  # The place of the scene's own frame.
    pace: float = 0.0  # Frames a second, if it plays.


@dataclass(frozen=True)
class Shot:
    """What a view shows at one moment."""

    page: SheetView
    slide: Slide = field(default_factory=Slide)
    latex: str = ""
    note: str = ""
    enlarged: str = ""
    names: Names = field(default_factory=dict)

    @classmethod
    def of(cls, page: SheetView, sheet: Sheet) -> Self:
        """For a sheet without a lesson, which comes all at once."""
        return cls(page, Slide(formula=sheet.formula))


class Film:
    def __init__(self, album: Album, folders: Iterable[Path] = ()) -> None:
        """A message that names a file in one of the `folders` gets only the file's own name."""
        self.album, self.tracks = album, list[Track]()
        self.own = Frame([], [])
        self._pieces: dict[str, int] = {}
        self._packer, self._weight = zlib.compressobj(), -album.weight
        named = {html.escape(f"{each}{os.sep}") for each in folders if each != each.parent}
        self._folders = sorted(named, key=len, reverse=True)

    @property
    def weight(self) -> int:
        """About the bytes that it has added to the page."""
        return self._weight + self.album.weight

    def frame(self, shot: Shot, *, every_build: bool = False) -> Frame:
        """Unless for `every_build`, the layers that builds bring in are all there."""
        page, builds = shot.page, shot.slide.builds
        hidden = [hidden_at(builds, index) for index in range(len(builds))]
        outside = {LATEX, *map(term, range(len(terms_of(shot.slide.formula))))}
        cues = [
            names - outside - {*page.widgets} if every_build else frozenset() for names in hidden
        ]
        bodies = {each: self._body(shot, each) for each in dict.fromkeys(cues)}
        return Frame([bodies[each] for each in cues], [sorted(names) for names in hidden])

    def still(self, *content: str) -> Frame:
        return Frame([self._piece(joined(content))], [[]])

    def board(self, view: QWidget, names: Names | None = None) -> Markup:
        settle_layouts()
        widgets = view.widgets if isinstance(view, SheetView) else {}
        parts = {widget: name for name, widget in widgets.items()}
        return Board(self.album, self._slot, parts, names or {}).of(view)

    def filled(self, frame: Frame) -> Markup:
        """Its last build, for print, and for a reader that runs no script."""
        pieces = list(self._pieces)

        def with_drawing(slot: re.Match[str]) -> str:
            return slot[1] + "".join(pieces[int(each)] for each in slot[2].split(","))

        return Markup(_SLOT.sub(with_drawing, pieces[frame.bodies[-1]]))

    def packed(self, asking: Frame | None) -> str:
        whole = {"pieces": list(self._pieces), "own": self.own, "tracks": self.tracks}
        text = json.dumps(whole | {"asking": asking}, default=vars, ensure_ascii=False)
        return base64.b64encode(zlib.compress(text.encode(errors="replace"))).decode()

    def _body(self, shot: Shot, waiting: frozenset[str]) -> int:
        page = shot.page
        if page.stage(waiting, shot.enlarged) and page.sheet:
            page.present(page.sheet, page.run)
        page.land()
        parts = (
            _story([build.sentence for build in shot.slide.builds]),
            paragraph(shot.note, "notice"),
            self.board(page, shot.names),
            "" if shot.enlarged in page.widgets else self._formulas(shot),
        )
        return self._piece(joined(parts))

    def _formulas(self, shot: Shot) -> Markup:
        slide, lines = shot.slide, []
        if slide.svg:
            paper = typeset_formula(slide.svg, shot.latex, self.album)
            lines.append(tag("p", paper, data_part=LATEX))
        if terms := terms_of(slide.formula):
            spans = (tag("span", rich(each), data_part=term(n)) for n, each in enumerate(terms))
            lines.append(tag("p", *spans))
        return tag("div", *lines, class_="formulas") if lines else Markup()

    def _slot(self, wide: Markup, narrow: Markup) -> Markup:
        """A large layer is a piece of its own, since from frame to frame most stay as they are."""
        drawings = (map(self._piece, _GROUP.split(each)) for each in (wide, narrow))
        listed = " ".join(",".join(map(str, pieces)) for pieces in drawings)
        return tag("div", class_="art", data_art=listed)

    def _piece(self, text: str) -> int:
        for folder in self._folders:
            text = text.replace(folder, "")
        if text not in self._pieces:
            self._pieces[text] = len(self._pieces)
            packed = self._packer.compress(text.encode()) + self._packer.flush(zlib.Z_SYNC_FLUSH)
            self._weight += len(packed) * 4 // 3
        return self._pieces[text]


def _story(sentences: Sequence[str]) -> Markup:
    items = (tag("li", each) for each in sentences)
    return tag("ol", *items, class_="story") if any(sentences) else Markup()
