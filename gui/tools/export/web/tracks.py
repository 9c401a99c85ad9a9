"""Takes a staged step through its playback and its leading slider, as far as there are bytes."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from algorithms.boxes.result import RESULT
from algorithms.formats.folders import RESOURCES, home_folder
from algorithms.formats.samples import is_sample
from algorithms.pipeline import Choice, InputError, Parameter, Real, Run, Value
from algorithms.pipeline.identity import fingerprint
from algorithms.pipeline.parameters import Flag, as_text
from gui.shell.changes_page import text_on_show
from gui.shell.sheet_view import SheetView
from gui.shell.sheets import Slider
from gui.shell.slide import leading_parameters
from gui.tools.export.stage import Stage
from gui.tools.export.web.album import Album
from gui.tools.export.web.film import Film, Shot, Track
from gui.tools.export.web.tips import names_of
from gui.views import Picture

_VALUES = 9  # of a slider
_LEAST_VALUES, _LEAST_BEATS = 3, 5  # These come whatever they cost.
_PATIENCE = 15  # seconds of computing, after which a slider gets no more values


@dataclass(frozen=True)
class _Way:
    """Places to go to, in their order on the track. `go` may raise InputError."""

    name: str
    count: int
    start: int
    go: Callable[[int], None]
    label: Callable[[int], str]  # Asked while the stage is there.
    pace: float = 0.0


def filmed(stage: Stage, album: Album, allowance: int) -> Film:
    """The stage is left at some other frame."""
    workspace = stage.workspace
    film = Film(album, _folders(workspace.run))
    film.own = film.frame(_shot(stage), every_build=True)
    playback = _playback(stage)
    if slider := _parameter_slider(stage) or _sheet_slider(stage):
        selection, began = workspace.selection, time.monotonic()
        share = (film.weight + allowance) / 2 if playback else allowance

        def may_go_on() -> bool:
            return film.weight < share and time.monotonic() - began < _PATIENCE

        nearest = sorted(range(slider.count), key=lambda at: abs(at - slider.start))
        _record(stage, film, slider, nearest, _LEAST_VALUES, may_go_on)
        if playback:
            slider.go(slider.start)
            workspace.selection = selection
            workspace.select()
            stage.settle()
    if playback:
        order = _coarse_to_fine(playback.count)
        _record(stage, film, playback, order, _LEAST_BEATS, lambda: film.weight < allowance)
    return film


def _record(
    stage: Stage, film: Film, way: _Way, order: Sequence[int], least: int, more: Callable[[], bool]
) -> None:
    frames, labels = {way.start: film.own}, {way.start: way.label(way.start)}
    private = _is_cropped(stage)
    allowed = _pictures_on(stage.view.page) if private else set()
    for place in order:
        if len(frames) >= least and not more():
            break
        if place not in frames:
            with suppress(InputError, MemoryError):  # A value that does not suit the others.
                way.go(place)
                shot = _shot(stage)
                if not private or _pictures_on(shot.page) <= allowed:
                    frames[place], labels[place] = film.frame(shot), way.label(place)
    if len(places := sorted(frames)) > 1:
        words, shown = [labels[at] for at in places], [frames[at] for at in places]
        film.tracks.append(Track(way.name, words, shown, places.index(way.start), way.pace))


def _is_cropped(stage: Stage) -> bool:
    """Has the user zoomed in on a picture of their own? Then no frame may show the rest of it."""
    return bool(stage.view.page.zooms) and not is_sample(stage.workspace.picture.path)


def _pictures_on(page: SheetView) -> set[tuple[str, ...]]:
    return {
        (fingerprint(layer.values), str(layer.extent()), str(canvas.framed))
        for canvas in page.canvases
        for layer in canvas.layers
        if isinstance(layer, Picture) and canvas.isVisible()
    }


def _shot(stage: Stage) -> Shot:
    view, workspace = stage.view, stage.workspace
    stage.settle()
    view.performer.finish_animation()
    stage.settle()
    sheet = view.page.sheet
    latex = (sheet.latex if sheet else "") or text_on_show(workspace).latex
    note = "" if view.note.isHidden() else view.note.text.text()
    names = names_of(view.page.run, RESULT if workspace.scene_view else workspace.step)
    return Shot(view.page, view.slide, latex, note, view.showing.enlarged, names)


def _playback(stage: Stage) -> _Way | None:
    timeline = stage.view.transport.timeline
    if timeline is None or timeline.count < 2:
        return None
    beats = sorted({*timeline.story, timeline.index})
    last = timeline.count - 1 + timeline.first
    labels = [f"{timeline.noun} {beat + timeline.first:,} of {last:,}" for beat in beats]
    start = beats.index(timeline.index)
    return _Way(
        "Playhead", len(beats), start, lambda at: stage.view.seek(beats[at]), labels.__getitem__,
        timeline.pace,
    )  # fmt: skip


def _parameter_slider(stage: Stage) -> _Way | None:
    workspace = stage.workspace
    if not (leading := leading_parameters(workspace.opened)):
        return None
    parameter, own = leading[0], workspace.run.settings[leading[0].name]
    values = _values(parameter, own)
    return _Way(
        parameter.title,
        len(values),
        values.index(own),
        lambda at: workspace.set_parameters({parameter.name: values[at]}),
        lambda at: _worded(parameter, values[at]),
    )


def _sheet_slider(stage: Stage) -> _Way | None:
    """For a step without parameters, such as one with a slider for the pyramid's level."""
    page = stage.view.page
    parts = page.sheet.parts.values() if page.sheet else ()
    sliders = [each for each in parts if isinstance(each, Slider) and each.shown and each.count > 1]
    if not sliders:
        return None
    slider = sliders[0]
    places = sorted({*_spread(0, slider.count - 1), slider.index})

    def label(at: int) -> str:
        now = page.sheet.parts.get(slider.name) if page.sheet else None
        text = now.text if isinstance(now, Slider) else ""
        return text or f"{places[at] + 1:,} of {slider.count:,}"

    return _Way(
        slider.label,
        len(places),
        places.index(slider.index),
        lambda at: stage.view.perform(slider.choose(places[at])),
        label,
    )


def _values(parameter: Parameter, own: Value) -> list[Value]:
    if isinstance(parameter, Real):
        notches = _spread(*map(parameter.slider_position, parameter.travel))
        values = sorted(map(parameter.at_slider, notches), key=lambda each: abs(each - float(own)))
        return sorted({own, *values[1:]}, key=float)  # Its own takes the place of the nearest.
    if isinstance(parameter, Choice):
        return list(parameter.options)
    return [False, True] if isinstance(parameter, Flag) else [own]


def _worded(parameter: Parameter, value: Value) -> str:
    if isinstance(parameter, Real):
        return f"{as_text(value)} {parameter.unit}".strip().replace("-", "−")
    if isinstance(parameter, Flag):
        return "on" if value else "off"
    return str(value)


def _spread(first: int, last: int) -> list[int]:
    return np.unique(np.linspace(first, last, _VALUES).round().astype(int)).tolist()


def _coarse_to_fine(count: int) -> list[int]:
    """The ends, the middle, the quarters and so on: wherever it stops, the story is whole."""
    parts = (2**power for power in range(count.bit_length() + 1))
    rounds = (np.linspace(0, count - 1, each + 1).round().astype(int).tolist() for each in parts)
    return list(dict.fromkeys(place for places in rounds for place in places))


def _folders(run: Run) -> Iterator[Path]:
    yield from (home_folder(), RESOURCES, Path.home())
    for source in run.sources.values():
        files = (source.file, Path(source.name))
        yield from (each.parent for each in files if each and each.is_absolute())
